"""hoist plugin new. test_tutorial.py builds what it makes."""

import json

from harness import BUILD, HoistTest


class New(HoistTest):
    def test_any_spelling_gives_a_class_and_a_library(self):
        for name, plugin, library in [
            ("cool-nodes", "CoolNodes", "./libcool_nodes.so"),
            ("CoolNodes", "CoolNodes", "./libcool_nodes.so"),
            ("gpu_2", "Gpu2", "./libgpu_2.so"),
            ("EOF", "Eof", "./libeof.so"),
            ("plugin_name_too", "PluginNameToo", "./libplugin_name_too.so"),
        ]:
            with self.subTest(name):
                self.hoist("plugin", "new", name, status=0)
                entry = json.loads((self.dir / name / "profile.json").read_text())["plugins"][0]
                self.assertEqual((entry["name"], entry["library"]), (plugin, library))
                self.assertIn(f"HOIST_PLUGINS({plugin})", (self.dir / name / "plugin.cpp").read_text())

    def test_the_project_knows_where_its_hoist_is(self):
        done = self.hoist("plugin", "new", "cool", "--dir", "my work/cool", status=0)
        self.assertIn(str(BUILD), (self.dir / "my work/cool/CMakeLists.txt").read_text())
        self.assertIn("cmake --build 'my work/cool/build'", done.stdout)

    def test_it_overwrites_nothing(self):
        mine = self.write("cool/plugin.cpp", "mine")
        self.assert_refused(["plugin", "new", "cool"], "cool/plugin.cpp exists already")
        self.assertEqual((list(mine.parent.iterdir()), mine.read_text()), ([mine], "mine"))
        self.assert_refused(["plugin", "new", "cool", "--dir", mine], "cannot make the folder")

    def test_an_unfit_name_is_refused(self):
        for name in ["2fast", "a/b", "two words", "é", "a" * 64]:
            with self.subTest(name):
                self.assert_refused(["plugin", "new", name], "cannot name a plugin")
        self.assertEqual(list(self.dir.iterdir()), [])
