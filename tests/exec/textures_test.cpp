// Textures and surfaces must give what they gave on the card, in validation/semantics/textures.txt.
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include "exec/compute/textures/sampler.hpp"
#include "exec/semantics.hpp"
#include "exec/values/formats.hpp"

namespace smsp {
namespace {

using exec::Image;

constexpr std::uint64_t kTexels = 0x7f10'0000'0000;
constexpr std::uint64_t kTextureObject = 5;

/// One line of the file. texture_objects.py says what its words mean.
struct MeasuredTexture {
  explicit MeasuredTexture(const std::string& line) {
    std::istringstream words(line);
    std::string memory;
    std::string format;
    std::string address;
    std::string options;
    int channels = 0;
    Image& image = texture.image;
    words >> form >> memory >> format >> channels >> image.extent[0] >> image.extent[1] >> image.extent[2] >>
        image.levels >> address >> options >> bit >> std::hex;
    for (std::uint32_t checksum = 0; words >> checksum;) checksums.push_back(checksum);

    const std::map<std::string, Image::Shape> shapes = {
        {"linear", Image::Shape::linear},
        {"pitched", Image::Shape::plane},
        {"array", image.extent[2] > 0 ? Image::Shape::volume : Image::Shape::plane},
        {"layers", Image::Shape::layers},
        {"cube", Image::Shape::cubes},
        {"cubes", Image::Shape::cubes}};
    image.address = kTexels;
    image.pitch = memory == "pitched" ? 512 : 0;
    image.shape = shapes.at(memory);
    image.kind = static_cast<exec::ChannelKind>(std::string_view("suf").find(format[0]));
    image.channel_bytes = std::stoi(format.substr(1)) / 8;
    image.channels = channels;
    for (std::uint32_t& size : image.extent) size = std::max(size, 1U);

    const auto has = [&](char option) { return options.find(option) != std::string::npos; };
    texture.address_modes.fill(static_cast<exec::AddressMode>(std::string_view("wcmb").find(address[0])));
    texture.filters = has('l');
    texture.filters_levels = has('m');
    texture.normalised_coordinates = has('n');
    texture.normalised_values = has('f');
    texture.border_bits = std::bit_cast<std::array<std::uint32_t, 4>>(std::array{0.25F, -0.5F, 0.75F, 3.0F});
    texture.level_bias = has('b') ? 0.75F : 0;
    texture.least_level = has('b') ? 0.25F : 0;
    texture.most_level = has('b') ? 2.5F : static_cast<float>(image.levels - 1);
  }

  std::string form;
  exec::Texture texture;
  int bit = 0;
  std::vector<std::uint32_t> checksums;
};

std::vector<std::byte> random_texels(const Image& image) {
  std::vector<std::byte> bytes(image.bytes());
  for (std::uint32_t level = 0; level < image.levels; ++level) {
    const Image part = image.level(level);
    for (std::uint32_t index = 0; index < part.bytes() / image.channel_bytes; ++index) {
      std::uint32_t word = index + 1 + (level << 24);
      word = (word ^ word >> 16) * 0x7feb352dU;
      word = (word ^ word >> 15) * 0x846ca68bU;
      word ^= word >> 16;
      const double real = word * 0x1p-30 - 2;
      if (image.kind == exec::ChannelKind::floating) {
        word = image.channel_bytes == 2 ? exec::kFp16.encode(real) : exec::from_single(static_cast<float>(real));
      }
      std::memcpy(&bytes[part.address - image.address + std::size_t{index} * image.channel_bytes], &word,
                  image.channel_bytes);
    }
  }
  return bytes;
}

std::vector<std::uint32_t> use(const MeasuredTexture& measured, const Program& program, const Arch& arch) {
  constexpr std::uint32_t kBlocks = 32;
  const Image& image = measured.texture.image;
  std::vector<std::byte> texels = random_texels(image);
  Launch launch = one_warp({long_word(kTextureObject), word(1U << measured.bit)});
  launch.grid = Dim3{kBlocks};
  for (const std::uint32_t size : image.extent)
    launch.arguments.push_back(word(measured.texture.normalised_coordinates ? 1 : size));
  ResultRows results(std::size_t{kBlocks} * kWarpLanes);
  results.compute(
      program, arch, launch,
      {.allocations = {{kTexels, texels.size(), texels.data()}}, .textures = {{kTextureObject, measured.texture}}});
  std::vector<std::uint32_t> checksums = results.checksums();
  if (measured.form.starts_with("surface")) checksums.insert(checksums.begin(), checksum_of(texels));
  return checksums;
}

TEST_CASE("Textures and surfaces give the card's bits, in every layout, address mode and filter") {
  const std::string target = GENERATE("sm_86", "sm_90", "sm_120");
  const Arch arch = load_arch(target);
  const Program of_textures = semantics_kernel("textures", "use_texture", target);
  const Program of_surfaces = semantics_kernel("textures", "use_surface", target);
  std::ifstream file(kSemantics + "textures.txt");
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    INFO(target << ": " << line);
    const MeasuredTexture measured(line);
    CHECK(use(measured, line.starts_with("surface") ? of_surfaces : of_textures, arch) == measured.checksums);
    ++cases;
  }
  CHECK(cases > 100);
}

TEST_CASE("A filter treats special values as the card did") {
  const std::array<float, 8> texels = {1, INFINITY, 2, NAN, 1e-40F, 3e-40F, -0.0F, -0.0F};
  const exec::Texture texture{.image = {.extent = {8, 1, 1}}, .filters = true};
  const exec::computing::Sampler sampler(texture, std::as_bytes(std::span(texels)).data());
  const auto [x, bits] = GENERATE(table<float, std::uint32_t>({{0.5, 0x3f800000},
                                                               {1, 0x7f800000},
                                                               {2.5, 0x40000000},
                                                               {3, 0x7fffffff},
                                                               {4.5, 0},
                                                               {7, 0x80000000},
                                                               {NAN, 0x3f800000},
                                                               {INFINITY, 0x80000000},
                                                               {-INFINITY, 0x3f800000}}));
  INFO(x);
  CHECK(sampler.sample({.at = {x}})[0] == bits);
}

/// The error's number and the first line of its message, for a surface of 4 by 2 floats.
std::string surface_failure(const std::string& instruction, int byte, int object = kTextureObject) {
  const Image image{.address = kTexels, .extent = {4, 2, 1}};
  std::vector<std::byte> texels(image.bytes());
  const std::string sass = fmt::format("MOV R2, {}\nMOV R3, RZ\nUMOV UR4, {}\n{}\nEXIT", byte, object, instruction);
  try {
    ResultRows(1).compute(
        program_of(sass), h100(), one_warp(),
        {.allocations = {{kTexels, texels.size(), texels.data()}}, .textures = {{kTextureObject, {image}}}});
    return "none";
  } catch (const exec::KernelFault& fault) {
    return fmt::format("{} {}", static_cast<int>(fault.fault()), fault.what());
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST_CASE("A wrong use of a surface fails as on a GPU, and a form with no semantics names itself") {
  const std::string load = "SULD.D.BA.2D.STRONG.SM.TRAP R4, [R2], UR4, 0x0";
  const auto [failure, start, words] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {surface_failure(load, 12), "none", ""},
      {surface_failure(load, 16), "700", "byte 16 of row 0 of slice 0, outside a surface of 16 bytes by 2 by 1"},
      {surface_failure(load, 2), "716", "byte 2 of a row, which is no multiple of 4"},
      {surface_failure(load, 0, 6), "700", "object 6, which does not exist"},
      {surface_failure("SUST.P.2D.STRONG.SM.IGN [R2], R4, UR4, 0x0", 0), "", "cannot compute the value of SUST.P.2D"},
      {surface_failure("TXD R10, R8, R2, R4, UR4, 0x0, 2D", 0), "", "cannot compute the value of TXD"},
  }));
  INFO(failure);
  CHECK(failure.starts_with(start));
  CHECK(failure.find(words) != std::string::npos);
}

}  // namespace
}  // namespace smsp
