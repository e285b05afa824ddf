int echo(int value);
