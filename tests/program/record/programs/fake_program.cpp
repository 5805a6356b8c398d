// Launches kernels on the fake driver. The arguments are a scene, and two cubins that each have a kernel named
// "variant".
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "fake_driver.hpp"
#include "fake_library.hpp"

int main(int /*argc*/, char** argv) {
  const std::string scene = argv[1];
  const auto load = [](const char* path) {
    std::ifstream file(path, std::ios::binary);
    return fake::load({std::istreambuf_iterator<char>(file), {}}, "variant");
  };
  fake::start();
  CUfunction first = load(argv[2]);
  CUfunction second = load(argv[3]);
  char* large = fake::allocate(1 << 20);
  char* small = fake::allocate(4);

  if (scene == "pool") {
    char* pool = fake::allocate(2 << 20);
    std::string("seen").copy(pool + 512, 4);
    fake::launch(first, 1, pool + 512, pool + 1024, 1000);
    return 0;
  }
  if (scene == "segment") {
    char* segment = fake::allocate(20 << 20);
    std::memset(segment, 'w', 20 << 20);
    std::memset(segment + (8 << 20), 0, 1 << 20);
    fake::launch(first, 2048, segment + (8 << 20), segment + 512, 1000);
    return 0;
  }
  if (scene == "changing_pool") {
    char* pool = fake::allocate(100 << 20);
    for (char round = 0; round < 20; ++round) {
      *pool = round;
      fake::launch(first, 1 << 15, pool, large, 1000);
    }
    return 0;
  }
  if (scene == "indirect") {
    char* table = fake::allocate(sizeof(char*));
    char* trips = fake::allocate(4);
    *trips = 77;
    std::memcpy(table, static_cast<void*>(&trips), sizeof trips);
    std::memcpy(fake::allocate_variable(sizeof table), static_cast<void*>(&table), sizeof table);
    fake::launch(first, 1, large, small, 1000);
    return 0;
  }
  if (scene == "expandable") {
    char* segment = fake::allocate_expandable(5);
    fake::launch(first, 1, segment + (1 << 20), segment + (7 << 20), 1000);
    return 0;
  }
  if (scene == "devices") {
    for (const int device : {0, 1, 0}) {
      fake::set_device(device);
      fake::launch(first, 1, large, small, 1000);
    }
    return 0;
  }
  if (scene == "graph") {
    CUgraph child = fake::graph_of({{first, small, 1000}, {first, small, 2000}});
    CUgraphExec graph =
        fake::instantiate(fake::graph_of({{.child = child}, {first, small, 3000}, {first, small, 4000}}));
    fake::launch(graph);
    fake::set_child(graph, fake::graph_of({{first, large}, {first, small}}));
    fake::launch(graph);
    return 0;
  }
  if (scene == "streams") {
    fake::use_stream(1);
    fake::upload(large, "seven b");
    fake::record_event();
    fake::launch(first, 1, large, small, 1000);
    fake::use_stream(2);
    fake::wait_for_event();
    fake::launch(first, 2, large, small, 1000);
    fake::use_stream(0);
    fake::launch(first, 3, large, small, 1000);
    return 0;
  }
  if (scene == "many") {
    for (int launch = 0; launch < 1000; ++launch) fake::launch(first, 1, large, small, 1000);
    return 0;
  }
  if (scene == "library") {
    fake::launch(first, 1, large, small, 1000);
    fake::multiply(second, large, small);
    fake::launch(first, 2, large, small, 1000);
    return 0;
  }
  fake::launch(first, 1, large + 64, small, 1500);
  fake::launch(first, 2, large, small, 9000, false);
  fake::launch(second, 3, large, small, 2500);
  if (scene == "dies") {
    fake::synchronize();
    fake::launch(first, 4, large, small, 3500);
    std::_Exit(9);
  }
}
