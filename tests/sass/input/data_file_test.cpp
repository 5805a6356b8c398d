#include "sass/input/data_file.hpp"

#include "samples.hpp"
#include "sass/input/process.hpp"

namespace smsp {
namespace {

/// A file as numpy.save writes it, in version 1 of its format.
std::string numpy_file(const std::string& type, const std::string& shape, const std::string& elements,
                       const std::string& fortran_order = "False") {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header + elements;
}

/// The buffer's content, or the message with which the file is refused.
std::string content_or_refusal(const std::string& name, const std::string& bytes) {
  const ScratchFolder scratch("test");
  try {
    return *read_data_file(scratch.write(name, bytes));
  } catch (const InputError& error) {
    return error.message();
  }
}

TEST_CASE("A NumPy file gives its elements, and a raw file its bytes") {
  CHECK(content_or_refusal("a.npy", numpy_file("'<i2'", "(2, 2)", "aabbccdd")) == "aabbccdd");
  CHECK(content_or_refusal("a.npy", numpy_file("[('x128', '<i2'), ('IO', '<i2')]", "(2,)", "aabbccdd")) == "aabbccdd");
  CHECK(content_or_refusal("a.bin", "1,2\r\n") == "1,2\r\n");
  CHECK(content_or_refusal("book.txt", "Some words to search.") == "Some words to search.");
}

TEST_CASE("A file whose bytes are not those of a GPU's buffer is refused with the cause") {
  const std::string plain = numpy_file("'<i4'", "(2,)", "aaaabbbb");
  const auto [name, bytes, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"a.csv", "row,column\n1,2\n", "is text"},
      {"a.TXT", "1.5e+00 -2\r\n", "is text"},
      {"a.npy.gz", "\x1f\x8b", "is an archive"},
      {"a.npz", "PK", "not a single NumPy array"},
      {"a.bin", "", "holds no data"},
      {"a.npy", plain.substr(0, plain.size() - 1), "the file has only 7"},
      {"a.npy", replaced(plain, "\n", "\r\n"), "was copied as text"},
      {"a.npy", plain + plain, "holds a second array"},
      {"a.npy", numpy_file("'>i4'", "(2,)", "aaaabbbb"), "big-endian"},
      {"a.npy", numpy_file("[('x', '<i4'), ('y', '>i4')]", "(1,)", "aaaabbbb"), "big-endian"},
      {"a.npy", numpy_file("'|O'", "(1,)", "aaaabbbb"), "Python objects"},
      {"a.npy", numpy_file("'<i2'", "(2, 2)", "aabbccdd", "True"), "Fortran order"},
  }));
  const std::string outcome = content_or_refusal(name, bytes);
  INFO(name << ": " << outcome);
  CHECK(mentions(outcome, cause));
}

}  // namespace
}  // namespace smsp
