"""Saves the brain files in every way that people do, and checks what reaches the witness."""

import os
import shutil
import subprocess
import time
from itertools import count

from tests.hosting import wait_until
from tests.soak.library import TEXTS, text_of

_BRANCHES = {"first": 1, "second": 2}
_LONGER_THAN_A_REST = 0.25


class Designer:
    def __init__(self, folder, chance):
        self.brains, self._folder, self._chance = folder / "brains", folder, chance
        self.witness = None
        self._numbers = count(max(_BRANCHES.values()) + 1)
        self._versions = {}  # on disk
        self._possible = set()  # each file and version that has been on disk since the host last caught up
        self._checked = 0
        self.brains.mkdir(parents=True)
        self._git("init")
        for branch, version in _BRANCHES.items():
            self._git("checkout", "-b", branch)
            for name in TEXTS:
                self._write(name, version)
            self._git("add", ".")
            self._git("-c", "user.name=soak", "-c", "user.email=soak@localhost", "commit", "-m", branch)
        self._branch = branch

    @property
    def acts(self):
        return [
            self.saves,
            self.saves_by_rename,
            self.saves_in_a_burst,
            self.saves_a_mistake,
            self.saves_half,
            self.deletes_a_file,
            self.deletes_the_folder,
            self.switches_branch,
        ]

    def saves(self):
        self._write(self._any_file())
        self._settle()

    def saves_by_rename(self):
        name = self._any_file()
        (draft := self.brains / f".{name}.tmp").write_text(self._next_text(name))
        draft.replace(self._path(name))
        self._settle()

    def saves_in_a_burst(self):
        for _ in range(6):
            self._write(self._any_file())
            time.sleep(self._chance.uniform(0, 0.15))
        self._settle()

    def saves_a_mistake(self):
        name = self._any_file()
        self._break(name, lambda path: path.write_text(text_of(name, 0).replace("weight", "wieght")))

    def saves_half(self):
        name = self._any_file()
        text = self._next_text(name)
        cut = self._chance.randrange(1, len(text) - 1)
        with self._path(name).open("w") as file:
            for part in (text[:cut], text[cut:]):
                file.write(part)
                file.flush()
                time.sleep(self._chance.uniform(0, _LONGER_THAN_A_REST))
        self._settle()

    def deletes_a_file(self):
        self._path("wolves").unlink()
        del self._versions["wolves"]
        self._settle()
        self._write("wolves")
        self._settle()

    def deletes_the_folder(self):
        self._break("folk", lambda _: shutil.rmtree(self.brains))

    def switches_branch(self):
        (self._branch,) = set(_BRANCHES) - {self._branch}
        self._versions = dict.fromkeys(TEXTS, _BRANCHES[self._branch])
        self._possible |= self._versions.items()
        self._git("checkout", "--force", self._branch)
        self._settle()

    def _break(self, name, spoil):
        failures = self.witness.counts["failed_reloads"]
        spoil(self._path(name))
        wait_until(lambda: self.witness.counts["failed_reloads"] > failures, 60)
        self.brains.mkdir(exist_ok=True)
        for each in TEXTS:
            self._write(each)
        self._settle()

    def _settle(self):
        """The last save arrives, and nothing before it that was never saved, or was replaced long ago."""
        libraries = self.witness.libraries
        wait_until(lambda: libraries[-1] == self._versions, 60)
        for versions in (fresh := libraries[self._checked :]):
            assert versions.items() <= self._possible, f"the host ran {versions}, which was not on disk"
        self._checked += len(fresh)
        self._possible = set(self._versions.items())

    def _any_file(self):
        return self._chance.choice(list(TEXTS))

    def _path(self, name):
        return self.brains / f"{name}.yaml"

    def _next_text(self, name, version=None):
        self._versions[name] = version = version or next(self._numbers)
        self._possible.add((name, version))
        return text_of(name, version)

    def _write(self, name, version=None):
        self._path(name).write_text(self._next_text(name, version))

    def _git(self, *arguments):
        # Neither the user's settings, nor the repository of a hook that runs the tests.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        variables |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *arguments]
        subprocess.run(command, cwd=self._folder, env=variables, check=True, capture_output=True, timeout=60)
