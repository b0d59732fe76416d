#include "jit/stages/rays/kernel.h"

#include "jit/abi/ray_frame.h"
#include "jit/frontend/rays/frame.h"
#include "jit/stages/arguments.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {
namespace {

using namespace ir;

enum Parameter : uint8_t { kBlocks, kCount };

class RayStage : public ResourceLowering {
 public:
  RayStage(const Function& continuation, Builder& builder, const abi::Layout& layout)
      : ResourceLowering(continuation, builder, layout,
                         argumentField(builder, Type::I64, offsetof(abi::RayArguments, bindings))) {}

  void build(uint32_t site, uint32_t frameRows) {
    b.forRange(b.i32(0), parameter(b, kCount), b.i32(b.function().width), [&](Value index) {
      const UInt first = UInt(b, index).resize(Type::I64);
      const UInt batch = parameter(b, kBlocks, Type::I64) + first / abi::kRowLanes * (frameRows * sizeof(abi::Row)) +
                         first % abi::kRowLanes * sizeof(uint32_t);
      frame_ = {batch, nullptr, kOwnedMemory};
      b.ifThen(load(b.i32(abi::kFrameSite)) == site, [&] {
        b.store(frame_, offsetOf(b.i32(abi::kFrameSite)), b.i32(abi::kEndSite));
        shaderRecord_ = {frontend::shaderRecords(b, argumentsAddress(b)), load(b.i32(abi::kFrameRecord))};
        inlineSource();
      });
    });
    b.finish();
  }

 private:
  UInt offsetOf(Value row) const { return UInt(b, row) * sizeof(abi::Row) + laneIndex(b) * sizeof(uint32_t); }
  UInt load(Value row) const { return {b, b.load(Type::I32, frame_, offsetOf(row))}; }

  void visit(Inst* inst) override {
    switch (inst->op) {
      case Op::RayArguments: return map(inst, argumentsAddress(b));
      case Op::LoadRow: return map(inst, load(mapped(inst->args[0])));
      case Op::StoreRow: return b.store(frame_, offsetOf(mapped(inst->args[0])), mapped(inst->args[1]));
      default: return ResourceLowering::visit(inst);
    }
  }

  Memory frame_;
};

}  // namespace

Function buildRayKernel(const Function& continuation, uint32_t site, uint32_t frameRows, const abi::Layout& layout,
                        unsigned width, const BoundImages* bound) {
  Function kernel(static_cast<const Attributes&>(continuation));
  kernel.width = width;
  Builder builder(kernel);
  RayStage stage(continuation, builder, layout);
  stage.specializeOn(bound);
  stage.build(site, frameRows);
  return kernel;
}

}  // namespace lanewise::stages
