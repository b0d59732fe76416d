name: Lanewise
description: Installs Lanewise as the job's Vulkan driver, and keeps its compiled kernels between runs
inputs:
  version:
    description: The version to install
    default: 0.1.0
  archive:
    description: The path or URL of its tarball, if that is not among the releases of this action's repository
  sha256:
    description: The checksum that the tarball must have
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        ARCHIVE: ${{ inputs.archive }}
        SHA256: ${{ inputs.sha256 }}
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
      run: '"$GITHUB_ACTION_PATH/packaging/install-in-job"'
    # A saved cache never changes, so each run saves its own and starts from the latest.
    - uses: actions/cache@v4
      with:
        path: ${{ steps.install.outputs.kernels }}
        key: lanewise-${{ steps.install.outputs.sha256 }}-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: lanewise-${{ steps.install.outputs.sha256 }}-${{ github.job }}-
