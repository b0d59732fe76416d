// Times Embree on the triangles and rays of a workload of bench/rays, and counts the hits that differ from the
// workload's. compare.py builds and runs it. Embree is no dependency of the project, so the file is empty without it.
#if __has_include(<embree4/rtcore.h>)

#include <embree4/rtcore.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

// As in bench/shared/trace.comp.
constexpr size_t kRaysInRow = 1024;
struct Ray {
  std::array<float, 3> origin;
  float start;
  std::array<float, 3> direction;
  float end;
};
struct Hit {
  float distance;
  unsigned triangle;
};

struct Inputs {
  std::vector<std::array<float, 4>> vertices;
  std::vector<std::array<unsigned, 3>> triangles;
  std::vector<Ray> rays;
  std::vector<Hit> hits;
};

template <class Element>
std::vector<Element> load(const char* path) {
  std::vector<Element> elements(std::filesystem::file_size(path) / sizeof(Element));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(elements.data()), static_cast<std::streamsize>(elements.size() * sizeof(Element)));
  if (!file || elements.empty()) throw std::runtime_error(std::string("cannot read ") + path);
  return elements;
}

double medianSeconds(const std::function<void()>& work) {
  std::array<double, 5> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

RTCScene build(RTCDevice device, const Inputs& inputs, RTCBuildQuality quality) {
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, inputs.vertices.data(), 0,
                             sizeof(inputs.vertices[0]), inputs.vertices.size());
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, inputs.triangles.data(), 0,
                             sizeof(inputs.triangles[0]), inputs.triangles.size());
  rtcCommitGeometry(geometry);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, quality);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene);
  if (rtcGetDeviceError(device) != RTC_ERROR_NONE) throw std::runtime_error("Embree cannot build the scene");
  return scene;
}

// Traces a block of neighbouring rays, from its top left one.
using Tracer = void (*)(RTCScene, RTCIntersectArguments&, const Ray*, Hit*);

void traceOne(RTCScene scene, RTCIntersectArguments& arguments, const Ray* ray, Hit* hit) {
  const auto& [origin, start, direction, end] = *ray;
  RTCRayHit query;
  query.ray = {origin[0], origin[1], origin[2], start, direction[0], direction[1], direction[2], 0, end, ~0U, 0, 0};
  query.hit.geomID = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &query, &arguments);
  *hit = {query.ray.tfar, query.hit.primID};
}

template <class Packet, auto Intersect, size_t Width, size_t Height>
void tracePacket(RTCScene scene, RTCIntersectArguments& arguments, const Ray* rays, Hit* hits) {
  alignas(64) std::array<int, Width * Height> valid;
  valid.fill(-1);
  Packet packet;
  auto& lanes = packet.ray;
  for (size_t i = 0; i < valid.size(); ++i) {
    const auto& [origin, start, direction, end] = rays[i / Width * kRaysInRow + i % Width];
    lanes.org_x[i] = origin[0], lanes.org_y[i] = origin[1], lanes.org_z[i] = origin[2];
    lanes.dir_x[i] = direction[0], lanes.dir_y[i] = direction[1], lanes.dir_z[i] = direction[2];
    lanes.tnear[i] = start, lanes.tfar[i] = end, lanes.time[i] = 0, lanes.mask[i] = ~0U, lanes.flags[i] = 0;
    packet.hit.geomID[i] = packet.hit.primID[i] = RTC_INVALID_GEOMETRY_ID;
  }
  Intersect(valid.data(), scene, &packet, &arguments);
  for (size_t i = 0; i < valid.size(); ++i)
    hits[i / Width * kRaysInRow + i % Width] = {lanes.tfar[i], packet.hit.primID[i]};
}

struct Method {
  const char* name;
  Tracer trace;
  size_t width, height;
};

constexpr Method kMethods[] = {{"rtcIntersect1", traceOne, 1, 1},
                               {"rtcIntersect8", tracePacket<RTCRayHit8, rtcIntersect8, 4, 2>, 4, 2},
                               {"rtcIntersect16", tracePacket<RTCRayHit16, rtcIntersect16, 4, 4>, 4, 4}};

// Each thread takes the next row of tiles, which are as large as the workload's workgroups.
void traceAll(RTCScene scene, const Method& method, bool coherent, const std::vector<Ray>& rays,
              std::vector<Hit>& hits) {
  constexpr size_t kTile = 8;
  std::atomic<size_t> nextRow = 0;
  const auto work = [&] {
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    arguments.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
    for (size_t row = 0; ((row = nextRow.fetch_add(kTile)) + kTile) * kRaysInRow <= rays.size();) {
      for (size_t column = 0; column < kRaysInRow; column += kTile) {
        for (size_t y = row; y < row + kTile; y += method.height) {
          for (size_t x = column; x < column + kTile; x += method.width)
            method.trace(scene, arguments, &rays[y * kRaysInRow + x], &hits[y * kRaysInRow + x]);
        }
      }
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned i = 1; i < std::thread::hardware_concurrency(); ++i) threads.emplace_back(work);
  work();
}

// A ray through an edge may hit either triangle, at one distance.
size_t countDifferences(const std::vector<Hit>& ours, const std::vector<Hit>& theirs) {
  size_t count = 0;
  for (size_t i = 0; i < ours.size(); ++i) {
    const float allowed = ours[i].triangle == theirs[i].triangle ? 1e-2F : 1e-4F;
    count += !(std::abs(ours[i].distance - theirs[i].distance) <= allowed);
  }
  return count;
}

// Prints a line for each build and each way to trace: its kind, its seconds, the hits that differ, and its name.
void measure(const Inputs& inputs) {
  constexpr std::pair<const char*, RTCBuildQuality> kQualities[] = {{"medium", RTC_BUILD_QUALITY_MEDIUM},
                                                                    {"high", RTC_BUILD_QUALITY_HIGH}};
  RTCDevice device = rtcNewDevice(nullptr);
  if (device == nullptr) throw std::runtime_error("Embree does not start");
  for (const auto& quality : kQualities) {
    std::printf("build %g 0 %s quality\n",
                medianSeconds([&] { rtcReleaseScene(build(device, inputs, quality.second)); }), quality.first);
    RTCScene scene = build(device, inputs, quality.second);
    for (const Method& method : kMethods) {
      for (const bool coherent : {false, true}) {
        std::vector<Hit> hits(inputs.rays.size());
        const double seconds = medianSeconds([&] { traceAll(scene, method, coherent, inputs.rays, hits); });
        std::printf("trace %g %zu %s%s, %s quality\n", seconds, countDifferences(inputs.hits, hits), method.name,
                    coherent ? ", coherent" : "", quality.first);
      }
    }
    rtcReleaseScene(scene);
  }
  rtcReleaseDevice(device);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 5) throw std::runtime_error("usage: trace VERTICES INDICES RAYS HITS");
  const Inputs inputs{load<std::array<float, 4>>(arguments[1]), load<std::array<unsigned, 3>>(arguments[2]),
                      load<Ray>(arguments[3]), load<Hit>(arguments[4])};
  if (inputs.hits.size() != inputs.rays.size()) throw std::runtime_error("there must be one hit for each ray");
  measure(inputs);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#endif
