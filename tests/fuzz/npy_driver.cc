// Reads the file named by its argument once for each line of input, and answers with a line.
#include <unistd.h>

#include <iostream>

#include "failure.h"
#include "npy.h"

int main(int, char** argv) {
  for (std::string line; std::getline(std::cin, line);) {
    alarm(60);
    try {
      runner::WriteNpy("/dev/null", runner::ReadNpy(argv[1]));
      std::cout << "read" << std::endl;
    } catch (const runner::Failure& failure) {
      std::cout << (failure.status == runner::kWrongInput ? "refused" : "failed") << std::endl;
    }
    alarm(0);
  }
}
