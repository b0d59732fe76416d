#include "command/compare/container.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "command/shader/source.h"

namespace lanewise::compare {
namespace {

using shader::InputError;

constexpr std::array<char, 8> kMagic = {'L', 'A', 'N', 'E', 'W', 'R', 'E', 'C'};

struct Header {
  std::array<char, 8> magic;
  uint64_t version, checksum;
};

}  // namespace

std::string pack(uint64_t version, std::span<const uint8_t> cbor, std::span<const uint8_t> data) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  // A program's outputs may be a thousand times as large as a script's.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, version == kWorkloadsVersion ? 12 : 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), cbor.size() + data.size());
  std::string packed(sizeof(Header), '\0'), piece(ZSTD_CStreamOutSize(), '\0');
  packed.reserve(sizeof(Header) + ZSTD_compressBound(cbor.size() + data.size()));
  for (const auto& [part, end] : {std::pair(cbor, ZSTD_e_flush), {data, ZSTD_e_end}}) {
    ZSTD_inBuffer input{part.data(), part.size()};
    for (size_t left = 1; left > 0;) {
      ZSTD_outBuffer output{piece.data(), piece.size()};
      left = ZSTD_compressStream2(context.get(), &output, &input, end);
      if (ZSTD_isError(left))
        throw std::runtime_error(fmt::format("cannot compress the recording: {}", ZSTD_getErrorName(left)));
      packed.append(piece, 0, output.pos);
    }
  }
  const Header header{kMagic, version, XXH3_64bits(&packed[sizeof(Header)], packed.size() - sizeof(Header))};
  std::memcpy(packed.data(), &header, sizeof(header));
  return packed;
}

Unpacked unpack(std::string_view bytes, const std::string& path) {
  Header header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof(header)));
  if (header.magic != kMagic)
    throw InputError(fmt::format("{} is not a recording; `lanewise record` makes them", path));
  if (bytes.size() >= sizeof(header) && header.version != kWorkloadsVersion && header.version != kProgramVersion) {
    throw InputError(
        fmt::format("{} is a recording of format version {}, and this program reads versions 1 and 2; record it again",
                    path, header.version));
  }
  const std::string_view frame = bytes.substr(std::min(bytes.size(), sizeof(header)));
  const auto damaged = [&] {
    return InputError(fmt::format("{} is damaged or cut short; copy or record it again", path));
  };
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  constexpr uint64_t kBestRatio = ZSTD_BLOCKSIZE_MAX / 4;  // A block takes at least four bytes.
  if (XXH3_64bits(frame.data(), frame.size()) != header.checksum || size > frame.size() * kBestRatio) throw damaged();
  Unpacked content{header.version, workload::Bytes(size)};
  if (ZSTD_decompress(content.cbor.data(), size, frame.data(), frame.size()) != size) throw damaged();
  return content;
}

}  // namespace lanewise::compare
