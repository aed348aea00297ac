"""Running a program on every test case, in parallel, in a scratch folder."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from retro3d.errors import FileError, printable
from retro3d.formats.cub.generate import lettered_face
from retro3d.formats.xpm import encode_xpm
from retro3d.grader.cases import ACCEPT, EITHER, REJECT, SIDES, TEXTURE_FOLDER, Case, make_cases
from retro3d.grader.processes import CRASH, HANG, Outcome, Process, Supervisor, judge
from retro3d.grader.screenshot.cropping import rgb_channels

_TEXTURE_ENDINGS = (".xpm", ".png")  # for MiniLibX, and for MLX42
_POLL_SECONDS = 0.04


class CaseResult(NamedTuple):
    case: Case
    outcome: Outcome
    command: str  # repeats the run

    @property
    def ok(self) -> bool:
        return self.case.expect in (EITHER, self.outcome.got)

    @property
    def is_kept(self) -> bool:
        return not self.ok or self.outcome.got in (CRASH, HANG)

    def describe(self) -> str:
        want = "may accept or reject" if self.case.expect == EITHER else f"must {self.case.expect}"
        return f"It {want} this: {self.case.reason}. But {self.outcome.detail}."


class Trial:
    """A Trial tests one program. Call `calibrate`, then `run`, and always `close`."""

    def __init__(self, program: Path, wait: float, jobs: int, parent: str | None = None) -> None:
        self.program, self.wait, self.jobs = program.absolute(), wait, jobs
        if parent:
            Path(parent).mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="retro3d-test-", dir=parent)).absolute()
        self.linked: Path | None = None  # the folder whose files are linked into `folder`
        self._cases: list[Case] = []
        self._baseline: Outcome | None = None
        self._is_kept = False
        self._supervisor = Supervisor()

    def calibrate(self) -> Outcome:
        """Find the texture format and the files with which the program accepts an ordinary map."""
        sources = dict.fromkeys([None, self.program.resolve().parent, Path.cwd()])
        setups = [(source, ending) for source in sources for ending in _TEXTURE_ENDINGS]
        for source, ending in [*setups, setups[0]]:  # if none will do, end with the plainest
            self._prepare_folder(source, ending)
            # Wait as long as for a bad map, since this run is the baseline for all others.
            (result,) = self._run_all([self._cases[0]._replace(expect=REJECT)], lambda: None)
            if result.outcome.got in (ACCEPT, HANG):
                break
        self._baseline = result.outcome
        return self._baseline

    def run(self, report: Callable[[float], None]) -> list[CaseResult]:
        """Return the results in the order of the cases. Failing maps stay in `folder`."""
        fractions = (done / len(self._cases) for done in range(1, len(self._cases) + 1))
        bad = [case for case in self._cases if case.expect == REJECT]
        results = self._run_all(bad, lambda: report(next(fractions)))
        # A program that is slow to refuse gets as long to refuse a good map.
        times = sorted(result.outcome.seconds for result in results if result.ok)
        self.wait = max(self.wait, 1.5 * times[len(times) * 9 // 10] if times else 0)
        others = [case for case in self._cases if case.expect != REJECT]
        results += self._run_all(others, lambda: report(next(fractions)))
        self._keep(results)
        return sorted(results, key=lambda result: self._cases.index(result.case))

    def close(self) -> None:
        self._supervisor.close()
        if not self._is_kept:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _prepare_folder(self, source: Path | None, ending: str) -> None:
        shutil.rmtree(self.folder)
        self.folder.mkdir(mode=0o700)
        self._cases, self.linked = make_cases(ending), source
        write_files(self.folder, self._cases, ending)
        if source:
            names = {case.file for case in self._cases}
            for entry in source.iterdir():
                with suppress(FileExistsError):
                    if entry != self.folder and entry.name not in names:
                        (self.folder / entry.name).symlink_to(entry)

    def _run_all(self, cases: list[Case], on_result: Callable[[], None]) -> list[CaseResult]:
        waiting, results = cases[::-1], []
        running: dict[Case, Process] = {}
        folder = shlex.quote(str(self.folder))
        while waiting or running:
            while waiting and len(running) < self.jobs:
                case = waiting.pop()
                running[case] = self._start(case)
            self._supervisor.wait(_POLL_SECONDS)
            for case, process in list(running.items()):
                if outcome := judge(process, case.expect, self.wait, self._baseline):
                    self._supervisor.stop(running.pop(case))
                    command = f"(cd {folder} && {shlex.join(self._command(case))})"
                    results.append(CaseResult(case, outcome, command))
                    on_result()
        return results

    def _command(self, case: Case) -> list[str]:
        return [str(self.program), case.file.rstrip("/")]

    def _start(self, case: Case) -> Process:
        try:
            return self._supervisor.start(self._command(case), self.folder)
        except OSError as error:
            raise FileError(printable(f"{self.program}: can't be run: {error.strerror}")) from None

    def _keep(self, results: list[CaseResult]) -> None:
        """Keep each failing map with a .why file beside it, and delete the others."""
        self._is_kept = any(result.is_kept for result in results)
        for result in results:
            file = self.folder / result.case.file
            if result.is_kept:
                output = map(printable, (result.outcome.output or "(nothing)").splitlines())
                lines = [result.describe(), "", result.command, "", "It printed:", *output, ""]
                note = self.folder / f"{result.case.name}.why"
                note.unlink(missing_ok=True)  # it may be a link to a file of the user's
                note.write_text("\n".join(lines), "utf-8")
            else:
                with suppress(OSError):
                    file.rmdir() if file.is_dir() else file.unlink()


def write_files(folder: Path, cases: list[Case], texture_ending: str) -> None:
    """Write the cases, and the good and bad textures that they name."""
    textures = folder / TEXTURE_FOLDER
    (textures / f"folder{texture_ending}").mkdir(parents=True)
    (textures / f"empty{texture_ending}").touch()
    (textures / f"text{texture_ending}").write_text("This is not a picture.\n")
    for word, side in SIDES.items():
        file, image = textures / f"{side}{texture_ending}", lettered_face(word)
        if texture_ending == ".xpm":
            file.write_bytes(encode_xpm(image))
        else:
            Image.fromarray(rgb_channels(image)).save(file)
    for case in cases:
        if case.text is not None:
            (folder / case.file).write_bytes(case.text.encode())
        elif case.ending.endswith("/"):
            (folder / case.file).mkdir()
