#include "jit/compiler/speculation.h"

#include <fmt/ranges.h>

#include <cstring>

#include "jit/abi/fork.h"
#include "jit/compiler/binary.h"
#include "jit/compiler/executable_memory.h"
#include "jit/ir/error.h"

namespace lanewise::compiler {
namespace {

/// More than the steps of one layer of a network, which may all use one pipeline.
constexpr uint32_t kDispatchesToTrust = 24;
/// The first tier's rounds. One more after those that take constants takes only multiples.
constexpr unsigned kRoundsWithConstants = 3;
/// The first tier makes a version in each of those rounds, one with multiples and the general one.
constexpr size_t kFirstTierVersions = kRoundsWithConstants + 2;
/// Of the time after which other kernels are hot. As fitted to neural networks, LLVM saves more of such a kernel's time
/// than of others', and takes less for each instruction.
constexpr double kShareOfHotTime = 0.5;
/// A version runs for this many times LLVM's time before a stronger one is made, which may gain little.
constexpr double kPatience = 20;
/// The caches hold each version under the general kernel's key and a number below this, with its facts.
constexpr size_t kCacheSlots = 8;

std::string_view bytesOf(const Facts& facts) {
  return {reinterpret_cast<const char*>(facts.data()), facts.size() * sizeof(Fact)};
}

Options forFirstTier(Options options, bool isEager) {
  if (isEager) options.trace = nullptr;
  if (isEager || options.hotThreshold != 0) options.hotThreshold = kNeverHot;
  return options;
}

}  // namespace

Speculation::Speculation(GeneralKernel general, const ir::Shader& shader, const Options& options)
    : general_(std::move(general)),
      name_(shader.name),
      description_(shader.description),
      options_(options),
      isEager_(options.speculates == Speculates::Eagerly),
      key_(digestOf(fmt::format("{} {}", keyOf(general_.function(), options), general_.identity()))),
      llvmNanoseconds_(llvmNanosecondsFor(general_.function(), *options.target)),
      firstTier_(std::make_shared<KernelHandle>(
          // Only get() runs this, on the caller's thread, so it cannot outlive the object.
          [this](const Options& chosen) {
            Kernel kernel = compile(general_.assuming({}), name_, chosen);
            kernel.monitor = chosen.monitor;
            kernel.shader = description_;
            return kernel;
          },
          std::make_shared<const Options>(forFirstTier(options, isEager_)))) {
  load();
  if (count_ == 0) firstTier_->get();
}

void Speculation::run(const abi::Bindings& bindings, bool startsDispatch,
                      const std::function<void(const Kernel&)>& work) {
  std::array<uint32_t, kMostWords> room;
  const std::span values(room.data(), general_.words().size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = general_.words()[i].valueIn(bindings);
  Version& version = choose(values);
  if (isEager_) return work(&version == &unmatched_ ? eagerVersion(values) : version.kernel);
  const Kernel& kernel = &version == &unmatched_ ? firstTier_->get() : version.kernel;
  if (version.isFinal.load(std::memory_order_relaxed)) return work(kernel);

  version.profile.note(values);
  if (startsDispatch && version.dispatches < kDispatchesToTrust) ++version.dispatches;
  const double hot = kernel.entry ? kPatience * llvmNanoseconds_ : kShareOfHotTime * kernel.tiered->hotNanoseconds();
  const double threshold = options_.hotThreshold != 0 ? options_.hotThreshold : 1;
  if (!version.heat.becomesHot(threshold * hot, [&] { work(kernel); })) return;
  compileSoon(options_.background, [weak = weak_from_this(), &version] {
    if (const std::shared_ptr<Speculation> self = weak.lock()) self->improve(version);
  });
}

Speculation::Version& Speculation::choose(std::span<const uint32_t> values) {
  Version* best = nullptr;
  for (const auto& version : std::span(versions_).first(count_.load(std::memory_order_acquire))) {
    if ((!best || version->strength > best->strength) && holdFor(version->facts, values)) best = version.get();
  }
  return best ? *best : unmatched_;
}

const Kernel& Speculation::eagerVersion(std::span<const uint32_t> values) {
  const std::lock_guard lock(compilingEagerly_);
  unmatched_.profile.note(values);
  if (&choose(values) == &unmatched_) compileVersion(nextFacts(unmatched_));
  const Version& version = choose(values);
  return &version == &unmatched_ ? firstTier_->get() : version.kernel;
}

Facts Speculation::nextFacts(Version& from) {
  const size_t words = general_.words().size();
  const unsigned round = &from == &unmatched_ ? rounds_++ : 0;
  if (round > kRoundsWithConstants) return Facts(words);
  if (round == kRoundsWithConstants) return from.profile.facts(words, Profile::Trust::None);
  const bool isSettled = isEager_ || from.dispatches >= kDispatchesToTrust;
  Facts facts = from.profile.facts(words, isSettled ? Profile::Trust::Full : Profile::Trust::Wary);
  for (size_t i = 0; i < from.facts.size(); ++i) {
    if (from.facts[i].mask > facts[i].mask) facts[i] = from.facts[i];
  }
  return facts;
}

void Speculation::improve(Version& from) {
  if (&from == &unmatched_) {
    compileVersion(nextFacts(from));
  } else if (count_ + kFirstTierVersions >= kMostVersions) {
    from.isFinal = true;
  } else if (const Facts facts = nextFacts(from); facts != from.facts) {
    compileVersion(facts);
  } else {
    from.isFinal = from.dispatches >= kDispatchesToTrust;
  }
  from.heat.cool();
}

void Speculation::compileVersion(const Facts& facts) {
  const auto isSame = [&](const auto& version) { return version->facts == facts; };
  if (!mayRunMachineCode() || std::ranges::any_of(std::span(versions_).first(count_), isSame)) return;
  if (options_.trace && options_.traced != "cache")
    options_.trace("facts", fmt::format("{} relies on:\n{}", description_, general_.describe(facts)));
  try {
    const Binary binary = compileToBinary(general_.assuming(facts), name_, options_);
    save(facts, binary);
    add(facts, binary);
  } catch (const ir::InputError&) {
    // Unrolled loops may take the kernel past a limit that the general one keeps to.
    if (strengthOf(facts) == 0) throw;
    compileVersion(Facts(facts.size()));
  }
}

void Speculation::add(const Facts& facts, const Binary& binary) {
  auto version = std::make_unique<Version>();
  version->facts = facts;
  version->strength = strengthOf(facts);
  version->isFinal = version->strength == 32 * facts.size();
  version->kernel = link(binary, general_.function().width, name_, options_);
  version->kernel.monitor = options_.monitor;
  version->kernel.shader = description_;
  const abi::ForkGuard guard;
  const std::lock_guard lock(adding_);
  if (count_ + (version->strength != 0 ? 1 : 0) >= kMostVersions) return;  // The general one always finds room.
  versions_[count_] = std::move(version);
  ++count_;
}

Digest Speculation::keyOfSlot(size_t slot) const { return digestOf(fmt::format("version {} of {}", slot, key_)); }

void Speculation::load() {
  Facts facts(general_.words().size());
  const size_t factBytes = bytesOf(facts).size();
  for (size_t slot = 0; slot < kCacheSlots; ++slot) {
    std::optional<Binary> binary = findInCaches(keyOfSlot(slot), name_, options_);
    if (!binary || binary->object.size() < factBytes) return;
    std::memcpy(static_cast<void*>(facts.data()), binary->object.data(), factBytes);
    binary->object.erase(0, factBytes);
    add(facts, *binary);
  }
}

/// Other pipelines and processes fill the slots too, so the first free one is looked for only now.
void Speculation::save(const Facts& facts, Binary binary) const {
  size_t slot = 0;
  for (; slot < kCacheSlots; ++slot) {
    const std::optional<Hit> hit = findAndShare(keyOfSlot(slot), options_);
    if (!hit || hit->binary.object.starts_with(bytesOf(facts))) break;
  }
  binary.key = keyOfSlot(slot < kCacheSlots ? slot : digestOf(bytesOf(facts))[0] % kCacheSlots);
  binary.object.insert(0, bytesOf(facts));
  addToCaches(binary, name_, options_);
}

}  // namespace lanewise::compiler
