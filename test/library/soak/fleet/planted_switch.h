// For test_planted_fleet_bugs.py, whose one build of the library holds every bug.
#pragma once

#include <cstdlib>

inline const int plantedBug = std::atoi(std::getenv("PLANTED_BUG"));
