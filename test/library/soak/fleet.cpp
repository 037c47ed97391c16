#include "fleet/fleet_episode.h"
#include "run.h"

int main(int argumentCount, char** arguments) {
  return soak::run<soak::fleet::Episode>(argumentCount, arguments);
}
