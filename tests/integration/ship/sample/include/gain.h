#pragma once

int gain_apply(int sample);
