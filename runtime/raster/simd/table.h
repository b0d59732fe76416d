// Gathers the routines of one instruction set.
#pragma once

#include "runtime/raster/simd/meshes.h"
#include "runtime/raster/simd/rasterizer.h"
#include "runtime/raster/simd/triangles.h"
#include "runtime/raster/simd/words.h"

namespace lanewise::raster::LANEWISE_SIMD {

template <uint32_t kSamples>
constexpr std::array<std::array<Rasterize, 2>, 2> kRasterizers{{
    {Rasterizer<kSamples, false, 3>::run, Rasterizer<kSamples, false, 4>::run},
    {Rasterizer<kSamples, true, 3>::run, Rasterizer<kSamples, true, 4>::run},
}};

template <bool kStores>
constexpr std::array<MoveQuadRows, 5> kMoves{moveQuadRows<kStores, uint8_t, 1>, moveQuadRows<kStores, uint16_t, 1>,
                                             moveQuadRows<kStores, uint32_t, 1>, moveQuadRows<kStores, uint32_t, 2>,
                                             moveQuadRows<kStores, uint32_t, 4>};

constexpr Routines kRoutines{
    .count = count,
    .add = add,
    .extremes = extremes,
    .interleave = interleave,
    .listPrimitives = {listPrimitives<1>, listPrimitives<2>, listPrimitives<3>},
    .setUpTriangles = setUpTriangles,
    .rasterize = std::array{kRasterizers<1>, kRasterizers<2>, kRasterizers<4>, kRasterizers<8>},
    .loadQuadRows = kMoves<false>,
    .storeQuadRows = kMoves<true>,
    .streamQuadRows = streamQuadRows,
    .averageBytes = averageBytes,
};

}  // namespace lanewise::raster::LANEWISE_SIMD
