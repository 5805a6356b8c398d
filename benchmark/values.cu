// The kernels that values.cpp times, but for its GEMM.

extern "C" __global__ void mandelbrot(int* counts, int side, int most) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = -2.0f + 3.0f / side * column;
  const float imaginary = -1.5f + 3.0f / side * row;
  float x = 0;
  float y = 0;
  int count = 0;
  for (; count < most && x * x + y * y <= 4.0f; ++count) {
    const float next = x * x - y * y + real;
    y = 2.0f * x * y + imaginary;
    x = next;
  }
  counts[row * side + column] = count;
}

extern "C" __global__ void saxpy(const float* x, float* y, float a, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) y[index] = a * x[index] + y[index];
}
