// What runs on several threads. `./run sanitize` runs these under ThreadSanitizer too.
#include <gtest/gtest.h>
#include <supple/supple.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "test/models.h"

namespace {

using State = std::vector<mjtNum>;

State simulate(const mjModel& model, int workers = 0, int steps = 10) {
  const std::unique_ptr<mjData, decltype(&mj_deleteData)> data(mj_makeData(&model), mj_deleteData);
  mju_threadpool(data.get(), workers);
  mju_fill(data->qvel, 0.1, static_cast<int>(model.nv));
  for (int step = 0; step < steps; step++) mj_step(&model, data.get());
  mj_inverse(&model, data.get());
  return {data->qpos, data->qpos + model.nq};
}

template <class Work>
std::vector<State> onThreads(Work work) {
  std::vector<State> results(3);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (State& result : results) threads.emplace_back([&] { result = work(); });
  for (std::thread& thread : threads) thread.join();
  return results;
}

class Threads : public testing::TestWithParam<const char*> {};

TEST_P(Threads, ShareOneModel) {
  const Model model = load(GetParam());
  const std::vector<State> results = onThreads([&] { return simulate(*model); });
  EXPECT_EQ(results, std::vector(results.size(), simulate(*model)));
}

TEST_P(Threads, EachLoadAModel) {
  const std::vector<State> results = onThreads([&] { return simulate(*load(GetParam())); });
  EXPECT_EQ(results, std::vector(results.size(), results.front()));
}

TEST_P(Threads, ShareOneStep) {
  const Model model = load(GetParam());
  EXPECT_EQ(simulate(*model, 2), simulate(*model));
}

TEST(Pile, ThreadsShareItsOneIsland) {
  const Model model = load("pile/pile.xml");
  EXPECT_EQ(simulate(*model, 2, 1), simulate(*model, 0, 1));
}

INSTANTIATE_TEST_SUITE_P(Models, Threads,
                         testing::Values("humanoid/humanoid.xml", "arm/arm.xml", "tower/tower.xml",
                                         "crowd/crowd.xml", "flex/flag.xml", "flex/jelly.xml"));

}  // namespace
