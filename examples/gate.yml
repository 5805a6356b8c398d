# A GitHub workflow that fails a pull request which makes a kernel slower. It needs no GPU.
# Copy it to .github/workflows/, and put in your own build command and library.
name: Kernel speed

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    # An image of your own, with the CUDA Toolkit and smsp's .deb. Both sides must have the same nvcc.
    container: ${{ vars.CUDA_IMAGE_WITH_SMSP }}
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.base.sha }}", path: old, persist-credentials: false}
      - uses: actions/checkout@v4
        with: {path: new, persist-credentials: false}
      - name: Build both sides
        run: |
          for side in old new; do
            cmake -S $side -B $side/build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=90
            cmake --build $side/build --parallel
          done
      - name: Compare their kernels
        run: >
          smsp compare old/build/libkernels.so new/build/libkernels.so
          --each-kernel --max-slowdown 5 --markdown comment.md
      # The job's summary needs no right to write, so this is safe for a pull request from a fork. With
      # `pull-requests: write`, `gh pr comment --body-file comment.md` posts the same as a comment.
      - name: Show the table
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        run: cat comment.md >> "$GITHUB_STEP_SUMMARY"
