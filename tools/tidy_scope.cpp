// A plugin that keeps clang-tidy's map of parent nodes to the project's own code. The checks skip system headers, but
// that map would cover the whole standard library once for each file, which takes longer than all the checks.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

using namespace clang;

struct Consumer : ASTConsumer {
  void HandleTranslationUnit(ASTContext& context) override {
    std::vector<Decl*> own;
    for (Decl* declaration : context.getTranslationUnitDecl()->decls())
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation())) own.push_back(declaration);
    context.setTraversalScope(own);
  }
};

struct Action : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<Consumer>();
  }
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> kAction("lanewise-scope", "Skips system headers");

}  // namespace
