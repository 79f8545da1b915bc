"""What `./dev demo` says of its sample must stay true."""

import subprocess

from harness import HOIST, ROOT, HoistTest


class Demo(HoistTest):
    def test_the_story_holds(self):
        page = self.dir / "demo.html"
        done = subprocess.run(["examples/demo.sh", HOIST, page], cwd=ROOT, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr.count("warning")), (0, 0), done.stderr)
        self.assertIn("2 pending: shop/search-0, shop/search-1", done.stdout)
        self.assertRegex(done.stdout, r"shop/search +StatefulSet +3 ")
        self.assertRegex(done.stdout, r"default +binpack\nplaced +9 +11\n")
        self.assertTrue(page.exists())
