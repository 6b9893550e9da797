"""A track's questions on paper, with room for answers."""

from wardlight.core.report.render import TEMPLATES
from wardlight.lessons import lessons_of
from wardlight.lessons.parts.lesson import TRACKS, Track

_PAGE = """<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <title>Wardlight worksheet</title>
  <style>
    {% include "report.css" %}
    h2 { font-size: 16px; margin-top: 1em; }
    .write { border-bottom: 1px dotted; margin: 0; padding-top: 1em; color: #4a5361; }
  </style>
</head>
<body>
  <h1>Wardlight worksheet: {{ title }}</h1>
  <p>Open each lesson on the Learn page. Write down what you expect before you move a control.</p>
  <p class="write">Name</p>
  {% for lesson in lessons %}
  <section class="whole">
    <h2>{{ lesson.number }}. {{ lesson.title }}: {{ lesson.question }}</h2>
    <p>{{ lesson.text }}</p>
    <p><b>Try this.</b> {{ lesson.try_this }}</p>
    <p class="write">I expect</p>
    <p class="write">I saw</p>
    <p class="write">For my own patients, this means</p>
  </section>
  {% endfor %}
</body>
</html>
"""


def worksheet(track: Track) -> bytes:
    page = TEMPLATES.from_string(_PAGE)
    return page.render(title=TRACKS[track], lessons=lessons_of(track).values()).encode()
