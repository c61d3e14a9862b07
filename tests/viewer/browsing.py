"""Works the page and reads its canvases."""

import numpy as np
from playwright.sync_api import expect

# The middle of the pixels of a canvas that have (nearly) this colour, and how many they are.
FIND_COLOUR = """([id, colour]) => {
  const canvas = document.getElementById(id);
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < data.length / 4; i++) {
    if (data[4 * i + 3] < 200 || colour.some((value, c) => Math.abs(data[4 * i + c] - value) > 3)) continue;
    [x, y, count] = [x + (i % width), y + Math.floor(i / width), count + 1];
  }
  return [x / count, y / count, count];
}"""
HOTTEST, WHITE, PINK, BEACON_GREEN = [255, 250, 205], [255, 255, 255], [255, 122, 217], [39, 156, 96]


def scrub(page, step):
    page.locator("#scrub").fill(str(step))
    expect(page.locator("#position")).to_contain_text(f"Step {step} of")


def find(page, canvas, colour):
    x, y, count = page.evaluate(FIND_COLOUR, [canvas, colour])
    return np.array([x, y]), count


def pixel(page, x, y):
    """Where the field shows a point of the world."""
    return np.array(page.evaluate("([x, y]) => player.field.view.at(x, y)", [float(x), float(y)]))


def point_at(page, x, y):
    page.hover("#stage", position=dict(zip("xy", pixel(page, x, y).tolist(), strict=True)))


def colour_at(page, canvas, x, y):
    read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    return page.locator(f"#{canvas}").evaluate(read, pixel(page, x, y).tolist())


def rgb(colour):
    return list(bytes.fromhex(colour[1:]))
