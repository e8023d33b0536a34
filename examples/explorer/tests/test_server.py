"""What the explorer's server refuses."""

import json
import unittest
from http.client import HTTPConnection
from urllib.parse import urlsplit

from harness import explorer

SETUP = {
    "target": "line",
    "points": [[0, 1], [1, 2]],
    "view": [[-1, 1], [-1, 1]],
    "sampler": "metropolis",
    "scale": 0.5,
    "tempering": False,
    "centring": False,
    "starts": [[0, 0]],
    "seed": 1,
    "leg": 0,
}


class ServerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.address = urlsplit(cls.enterClassContext(explorer()))

    def ask(self, path: str, body: object = None, **headers: str) -> tuple[int, str]:
        connection = HTTPConnection(self.address.netloc, timeout=60)
        self.addCleanup(connection.close)
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, text, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def test_only_its_own_page_is_answered(self) -> None:
        port = self.address.port
        self.assertEqual(self.address.hostname, "127.0.0.1")
        for status, headers in [
            (200, {}),
            (200, {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}),
            (403, {"Host": f"other.invalid:{port}"}),
            (403, {"Host": "127.0.0.1"}),
            (403, {"Origin": "http://other.invalid"}),
            (403, {"Origin": "http://127.0.0.1"}),
            (403, {"Origin": "null"}),
        ]:
            with self.subTest(headers):
                self.assertEqual(self.ask("/", **headers)[0], status)
                self.assertEqual(self.ask("/begin?source", SETUP, **headers)[0], status)

    def test_a_bad_request_is_told_why_and_changes_nothing(self) -> None:
        self.ask("/begin?bad", SETUP)
        self.ask("/advance?bad", 3)
        for path, body, status, reason in [
            ("/main.rs", None, 404, "no GET /main.rs"),
            ("/begin?bad", "{", 400, "EOF"),
            ("/begin?bad", " " * 20_000, 413, "at most 16384 bytes"),
            ("/begin?bad", SETUP | {"sampler": "magic"}, 400, "unknown variant"),
            ("/begin?bad", SETUP | {"scale": 0}, 400, "from 0.02 to 4"),
            ("/begin?bad", SETUP | {"starts": []}, 400, "from 1 to 4 chains"),
            ("/begin?bad", SETUP | {"starts": [[1e300, 0]]}, 400, "cannot start"),
            ("/begin?bad", SETUP | {"points": [[0, 0]] * 101}, 400, "at most 100 points"),
            ("/begin?bad", SETUP | {"centring": True}, 400, "needs HMC or NUTS"),
            ("/advance?bad", 201, 400, "at most 200"),
            ("/advance?bad", -1, 400, "invalid value"),
            ("/advance?unknown", 1, 410, "no chains"),
        ]:
            with self.subTest(reason):
                found, text = self.ask(path, body)
                self.assertEqual(found, status)
                self.assertIn(reason, text)
        self.assertEqual(json.loads(self.ask("/advance?bad", 0)[1])["readouts"]["draws"], 3)

    def test_the_longest_idle_tab_is_forgotten(self) -> None:
        for tab in ["busy", "idle", *range(31)]:
            self.ask(f"/begin?{tab}", SETUP)
            self.assertEqual(self.ask("/advance?busy", 1)[0], 200)
        self.assertEqual(self.ask("/advance?idle", 1)[0], 410)
