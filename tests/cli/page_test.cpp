// The web pages in a real browser. Each case adds a script that acts as a reader would, and notes what it sees.
#include <string>

#include "catch.hpp"
#include "cli/programs.hpp"

namespace {

auto holding(const std::string& part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string& text) { return text.find(part) != std::string::npos; }, part);
}

const std::string kConflictedLaunch =
    "smsp simulate examples/row_sums.sass --block 256 --smem 4224 --arg ptr --arg ptr --arg u32=32 ";

constexpr const char* kReadersTools = R"(
  const notes = [];
  const note = (...words) => notes.push(words.join(' '));
  const one = selector => document.querySelector(selector);
  const all = selector => [...document.querySelectorAll(selector)];
  const tick = () => new Promise(resolve => setTimeout(resolve, 20));
  const press = (target, key) => target.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
  const mouse = (tracks, type, row, time, more) => {
    const box = tracks.canvas.getBoundingClientRect();
    const place = {clientX: box.x + tracks.xOf(time), clientY: box.y + row.top + row.height / 2, ...more};
    tracks.canvas.dispatchEvent(type === 'wheel' ? new WheelEvent(type, place) : new PointerEvent(type, place));
  };
  const rowOf = (tracks, name) => tracks.rows.find(row => row.name === name);
)";

/// Opens the page that `command` writes in a frame of that width, and returns the script's notes.
std::string notes_on_page(const Shell& shell, const std::string& command, const std::string& script, int width = 1280) {
  const Reply written = shell.run(command + " --html page.html");
  INFO(written.err);
  REQUIRE(written.status == 0);
  shell.write("probed.html", shell.read("page.html") + "<script>(async () => {" + kReadersTools + "try {" + script +
                                 "} catch (error) { note(error); } parent.postMessage(notes.join('\\n'), '*'); })()"
                                 "</script>");
  shell.write("frame.html",
              "<script>onmessage = ({data}) => { document.body.textContent = data; }</script>"
              "<iframe src='probed.html' height='800' width='" +
                  std::to_string(width) + "'></iframe>");
  return shell
      .run("'" SMSP_SOURCE_DIR "/scripts/browse.sh' . --virtual-time-budget=5000 --dump-dom \"file://$PWD/frame.html\"")
      .out;
}

}  // namespace

TEST_CASE("A timeline explains a cell, zooms and pans, by mouse and by keyboard, and names stay text", "[.browser]") {
  const Shell shell;
  shell.write("k.trace", ".kernel </script><img src=x>k\n.warps 2\n.iterations 200\nIADD R0, R0, R1");
  const std::string notes = notes_on_page(shell, "smsp simulate k.trace", R"(
    note(one('h2').textContent.replace(/[<>]/g, '|'), all('[src], [href]:not([href^="#"])').length, 'references');
    const {tracks} = one('#timeline .tracks');
    const warp = rowOf(tracks, 'warp 0');
    mouse(tracks, 'pointermove', warp, 2);
    note(tracks.detail.textContent);
    press(tracks.canvas, 'ArrowRight');
    note('next:', tracks.detail.textContent);
    for (let turn = 0; turn < 20; ++turn) mouse(tracks, 'wheel', warp, 4.5, {ctrlKey: true, deltaY: -100});
    note('closest', (tracks.view[1] - tracks.view[0]).toFixed(1));
    press(tracks.canvas, 'Home');
    mouse(tracks, 'pointerdown', warp, 60, {buttons: 1});
    mouse(tracks, 'pointermove', warp, 20, {buttons: 1});
    note('dragged to', Math.round(tracks.view[0]));
    press(tracks.canvas, '0');
    note('all', tracks.view[1] >= 800);)");
  CHECK_THAT(notes, holding("|/script||img src=x|k on h100 0 references"));
  CHECK_THAT(notes, holding("warp 0, cycles 1..3: 0x0 IADD R0, R0, R1 is waiting out a fixed latency (wait)"));
  CHECK_THAT(notes, holding("next: warp 0, cycle 4: 0x0 IADD R0, R0, R1 issues"));
  CHECK_THAT(notes, holding("closest 1.0\ndragged to 40\nall true"));
}

TEST_CASE("A finding leads to its instruction, a line to its hottest, and a search finds a finding", "[.browser]") {
  const std::string notes = notes_on_page(Shell(), kConflictedLaunch + "--grid 21859", R"(
    const finding = all('a').find(link => link.textContent.startsWith('At '));
    finding.click();
    await tick();
    note('finding:', one('.instructions [aria-current]').id, one('.lines .chosen').dataset.line);
    press(document.activeElement, 'ArrowDown');
    note('below:', document.activeElement.id);
    press(one('.lines .chosen'), 'Enter');
    const times = all('.instructions .chosen').map(row => parseFloat(row.textContent));
    const current = parseFloat(one('.instructions [aria-current]').textContent);
    note('hottest', current === Math.max(...times), 'first', current === times[0]);
    for (const text of [finding.textContent, 'stg']) {
      one('input').value = text;
      one('input').dispatchEvent(new Event('input'));
      note('found', all('.instructions tbody tr').filter(row => row.offsetHeight > 0).length);
    }
    const accesses = rowOf(one('#overview .tracks').tracks, 'loads and stores').layers[0].percents;
    note('banks busy', accesses[accesses.length >> 1] > 90);
    note('waves', rowOf(one('#blocks .tracks').tracks, 'SM 0').bars.reduce((sum, bar) => sum + bar.parts, 0) >= 20);
    note('overflow', document.documentElement.scrollWidth > document.documentElement.clientWidth);)");
  CHECK_THAT(notes, holding("finding: k0-0x330 row_sums.cu:18\nbelow: k0-0x340\nhottest true first false"));
  CHECK_THAT(notes, holding("found 1\nfound 1\nbanks busy true\nwaves true\noverflow false"));
}

TEST_CASE("On a telephone labels can be read, and the listing shows its code", "[.browser]") {
  const std::string script = R"(
    note('overflow', document.documentElement.scrollWidth > document.documentElement.clientWidth);
    note('labels', all('svg text').every(text => !text.textContent || text.getBoundingClientRect().height >= 10));
    note('code', one('.instructions td.code').getBoundingClientRect().left < 200);)";
  CHECK_THAT(notes_on_page(Shell(), kConflictedLaunch, script, 390), holding("overflow false\nlabels true\ncode true"));
}

TEST_CASE("A program's page leads from its timeline and its findings to a source line, and its table sorts",
          "[.browser]") {
  const Shell shell;
  WrittenProgram().copy_in(1 << 20).conflicted_sums(4).padded_sums(1).tiny_launches(50).write(shell);
  const std::string notes = notes_on_page(shell, "smsp simulate program.json", R"(
    const {tracks} = one('#streams .tracks');
    const stream = rowOf(tracks, 'stream 0');
    press(tracks.canvas, 'ArrowRight');
    note(tracks.detail.textContent.split(': ')[1]);
    mouse(tracks, 'click', stream, (stream.bars[1].begin + stream.bars[1].end) / 2);
    await tick();
    note('open:', all('details[open]').map(each => each.id));
    all('#kernel0 a').find(link => link.textContent.startsWith('At ')).click();
    await tick();
    note('line:', one('#kernel0 .lines .chosen').dataset.line);
    one('#kernel0').open = false;
    all('a').find(link => link.textContent.includes('launch 0: ')).click();
    await tick();
    note('at once:', one('#kernel0').open, document.activeElement.id);
    const calls = all('th button').find(button => button.textContent === 'calls');
    calls.click();
    note('calls:', [...calls.closest('table').tBodies[0].rows].map(row => row.cells[2].textContent));
    note('overflow', document.documentElement.scrollWidth > document.documentElement.clientWidth);)");
  CHECK_THAT(notes, holding("copy, 1.05 MB from pageable host to device memory\nopen: kernel0\nline: row_sums.cu:18"));
  CHECK_THAT(notes, holding("at once: true kernel0-k0-0x330\ncalls: 50,5\noverflow false"));
}

TEST_CASE("Each side of a comparison has its own roof, and a sweep has a page") {
  const Shell shell;
  const std::string comparison = "smsp compare examples/row_sums.sass --block 256 --arg ptr --arg ptr --arg u32=32 ";
  const std::string page = shell.run(comparison + "--arch a100 --arch h100 --html -").out;
  CHECK_THAT(page, holding("fp32 TFLOP/s for A and ") && holding("fp32 TFLOP/s for B"));
  CHECK_THAT(page, holding("dy='-4' text-anchor='middle'>A<") && holding("dy='-4' text-anchor='middle'>B<"));
  CHECK_THAT(shell.run("smsp sweep traces/add_chain.trace --warps 1..4 --html -").out,
             holding("<polyline") && holding("IPC flattens"));
}
