#include "sass/input/data_file.hpp"

#include "samples.hpp"
#include "sass/input/process.hpp"

namespace smsp {
namespace {

/// In version 1 of the format.
std::string with_header(const std::string& header, const std::string& elements) {
  return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header + elements;
}

/// A file as numpy.save writes it.
std::string numpy_file(const std::string& type, const std::string& shape, const std::string& elements,
                       const std::string& fortran_order = "False") {
  return with_header("{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n",
                     elements);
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

TEST_CASE("Any writer's NumPy header is read, and gives the array's exact size") {
  const std::string header = GENERATE(
      R"({"descr": "<i2", "shape": (2, 2), "fortran_order": False})",
      R"({'shape':(2L,2L),'fortran_order':False,'descr':'<u2'})",
      R"({'descr': 'float64', 'fortran_order': False, 'shape': ()})",
      R"({'descr': '<U1', 'fortran_order': True, 'shape': (1, 2)})",
      R"({'descr': '<M8[ns]', 'fortran_order': False, 'shape': (1,)})",
      R"({'descr': '>u1', 'fortran_order': False, 'shape': (8,)})",
      R"({'descr': [("it's >", [('shape', '|u1', (3,))]), ('', '|V1')], 'fortran_order': False, 'shape': (2,)})");
  INFO(header);
  CHECK(content_or_refusal("a.npy", with_header(header, "aabbccdd")) == "aabbccdd");
  CHECK(mentions(content_or_refusal("a.npy", with_header(header, "aabbccd")), "needs 8 bytes"));
  CHECK(mentions(content_or_refusal("a.npy", with_header(header, "aabbccdde")), "needs 8 bytes"));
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
      {"a.npy", with_header("{'descr': '<i2', 'shape': (2, 2), 'fortran_order': True}", "aabbccdd"), "Fortran order"},
      {"a.npy", numpy_file("\">i4\"", "(2,)", "aaaabbbb"), "big-endian"},
      {"a.npy", numpy_file("'<z4'", "(2,)", "aaaabbbb"), "the type '<z4' is unknown"},
      {"a.npy", numpy_file("'<i4'", "(4294967296, 4294967296)", "aaaabbbb"), "larger than any file"},
      {"a.npy", with_header("{'descr': '<i4', 'fortran_order': False}", "aaaabbbb"), "has no shape"},
      {"a.npy", with_header("{'descr': '<i4', 'shape': (2,]}", "aaaabbbb"), "brackets do not match"},
  }));
  const std::string outcome = content_or_refusal(name, bytes);
  INFO(name << ": " << outcome);
  CHECK(mentions(outcome, cause));
}

}  // namespace
}  // namespace smsp
