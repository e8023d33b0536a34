"""The page in a browser. Expected values come from closed forms, computed here."""

import unittest

import numpy as np
from harness import Tab, chromium, explorer

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def posterior(points: list[list[float]]) -> tuple[np.ndarray, np.ndarray]:
    """The means and sds of slope and intercept, from the conjugate normal model."""
    x, y = np.array(points).T
    design = np.column_stack([x, np.ones_like(x)])
    covariance = np.linalg.inv(design.T @ design / 0.8**2 + np.eye(2) / 2.5**2)
    return covariance @ design.T @ y / 0.8**2, np.sqrt(np.diag(covariance))


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.address = cls.enterClassContext(explorer())
        cls.browser = cls.enterClassContext(chromium())

    def open(self, **device: object) -> Tab:
        context = self.browser.new_context(reduced_motion="reduce", **device)
        self.addCleanup(context.close)
        tab = Tab(context.new_page(), self.address)
        self.addCleanup(lambda: self.assertEqual(tab.errors, []))
        return tab

    def assert_draws_fit(self, tab: Tab) -> None:
        """To four Monte Carlo errors, and the rounding of what is shown."""
        mean, sd = posterior(tab.points())
        shown, ess = np.reshape(tab.read(".estimate"), (2, 2)), tab.value("ess")
        self.assertGreater(ess, 200)
        np.testing.assert_array_less(abs(shown[:, 0] - mean), 4 * sd / ess**0.5 + 0.01)
        np.testing.assert_allclose(shown[:, 1], sd, rtol=0.15)

    def assert_heat_fits(self, tab: Tab) -> None:
        """To the spacing of the grid."""
        tab.settle()
        np.testing.assert_allclose(tab.peak(), posterior(tab.points())[0], atol=0.03)

    def test_a_drag_moves_the_posterior_to_the_closed_form(self) -> None:
        tab = self.open()
        tab.step(2000)
        self.assert_draws_fit(tab)
        before, picture = posterior(tab.points())[0], "heat => heat.toDataURL()"
        heat = tab.page.locator("#heat").evaluate(picture)

        x, y = tab.centre_of_point(11)
        tab.page.mouse.move(x, y)
        tab.page.mouse.down()
        tab.page.mouse.move(x, y + 180)
        self.assert_heat_fits(tab)
        self.assertNotEqual(tab.page.locator("#heat").evaluate(picture), heat)
        tab.page.mouse.up()
        self.assertLess(posterior(tab.points())[0][0], before[0] - 0.5)
        self.assertEqual(tab.draws(), 0)

        # One step on, the chains are still about the old posterior; their corners are 1.5 away.
        tab.step(1)
        self.assertLess(max(tab.read(".estimate")[1::2]), 0.7)
        tab.step(2000)
        self.assert_draws_fit(tab)

    def test_every_sampler_finds_the_line(self) -> None:
        tab = self.open()
        for sampler in ["Gibbs", "HMC", "NUTS"]:
            with self.subTest(sampler):
                tab.choose(sampler)
                tab.step(800)
                self.assert_draws_fit(tab)
                self.assertGreater(tab.value("acceptance"), 95)

    def test_tiny_proposals_are_accepted_but_the_chains_disagree(self) -> None:
        tab = self.open()
        tab.slide("scale", 0)
        self.assertEqual(tab.value("scale-value"), 0.02)
        tab.step(800)
        self.assertGreater(tab.value("acceptance"), 90)
        self.assertGreater(tab.value("r-hat"), 1.5)

    def test_huge_proposals_are_rejected(self) -> None:
        tab = self.open()
        tab.slide("scale", 100)
        self.assertEqual(tab.value("scale-value"), 4)
        tab.step(2000)
        self.assertLess(tab.value("acceptance"), 2)

    def test_tempering_carries_one_chain_between_the_modes(self) -> None:
        tab = self.open()
        tab.choose("Two modes", "NUTS", "1")
        tab.step(400)
        self.assertGreater(abs(tab.read(".estimate")[0]), 1.3)
        tab.page.get_by_role("switch", name="Tempering").check()
        tab.step(2000)
        # The modes mirror each other, so the mean is 0.
        mean, sd = tab.read(".estimate")[:2]
        self.assertLess(abs(mean), 0.6)
        self.assertGreater(sd, 1.3)

    def test_learned_centring_ends_the_divergences_in_the_funnel(self) -> None:
        tab = self.open()
        tab.choose("The funnel", "NUTS")
        tab.press("Reset")
        tab.step(600)
        self.assertGreater(tab.value("divergences"), 10)
        tab.page.get_by_role("switch", name="Learned centring").check()
        tab.step(1000)
        self.assertEqual(tab.value("divergences"), 0)
        np.testing.assert_allclose(tab.read(".estimate")[2:], [0, 1.5], atol=0.2)

    def test_a_seed_fixes_the_draws_whatever_another_tab_does(self) -> None:
        tab, other = self.open(), self.open()
        tab.step(100)
        alone = tab.read(".estimate")
        tab.press("Reset")
        tab.step(50)
        other.choose("Two modes")
        other.step(30)
        tab.step(50)
        self.assertEqual(tab.read(".estimate"), alone)
        tab.page.get_by_label("Seed").fill("2")
        tab.step(100)
        self.assertNotEqual(tab.read(".estimate"), alone)

    def test_the_keyboard_moves_a_point_and_plays(self) -> None:
        tab = self.open()
        x, y = tab.points()[0]
        tab.page.get_by_role("radio", name="A line").focus()
        for key in ["Tab", "Shift+ArrowUp", "Shift+ArrowUp", "ArrowRight"]:
            tab.page.keyboard.press(key)
        np.testing.assert_allclose(tab.points()[0], [x + 0.1, y + 2])
        self.assert_heat_fits(tab)
        tab.page.get_by_role("button", name="Play").press("Space")
        tab.page.locator("#judged", has_text="From the latest").wait_for()

    def test_a_finger_drags_a_point_on_a_phone(self) -> None:
        tab = self.open(**PHONE)
        self.assertEqual(tab.page.evaluate("document.documentElement.scrollWidth"), 360)
        (x, y), before = tab.centre_of_point(11), tab.points()[11][1]
        screen = tab.page.context.new_cdp_session(tab.page)
        for kind, down in [("touchStart", 0), ("touchMove", 40), ("touchMove", 80)]:
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y + down}]}
            screen.send("Input.dispatchTouchEvent", touch)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.assertLess(tab.points()[11][1], before - 4)
        self.assert_heat_fits(tab)

    def test_a_forgotten_tab_goes_on_and_a_lost_server_is_reported(self) -> None:
        tab = self.open()
        tab.page.route("**/advance*", lambda route: route.fulfill(status=410), times=1)
        tab.step(1)
        tab.page.route("**/advance*", lambda route: route.abort())
        tab.press("Step")
        self.assertIn("has stopped", tab.page.get_by_role("alert").inner_text())
