"""Follows docs/writing-a-plugin.md, in an empty folder and with the hoist under test on PATH.

In a `console` block, each line after "$ " is run, and must print the lines that follow it, in order; "..." stands for
any others. A block whose first line is a comment with a file's name is written to that file.
"""

import os
import re
import subprocess

from harness import HOIST, ROOT, HoistTest


class Tutorial(HoistTest):
    def test_its_commands_print_what_it_says(self):
        text = (ROOT / "docs/writing-a-plugin.md").read_text()
        commands = 0
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if named := re.match(r"(?://|#) (\S+\.\w+)\n", block):
                self.write(named[1], block[named.end() :])
            elif language == "console":
                for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                    self.follow(*step.splitlines())
                    commands += 1
        self.assertGreater(commands, 6)

    def follow(self, command, *expected):
        path = {"PATH": f"{HOIST.parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            command, shell=True, cwd=self.dir, env=os.environ | path, capture_output=True, text=True, check=False
        )
        story = f"$ {command}\n{done.stdout}{done.stderr}"
        self.assertEqual(done.returncode, 1 if any("pending" in line for line in expected) else 0, story)
        pattern = ".*".join(map(re.escape, " ".join(" ".join(expected).split()).split("...")))
        self.assertRegex(" ".join(done.stdout.split()), f".*{pattern}", story)
