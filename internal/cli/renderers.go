package cli

import (
	"skillrun/internal/review/reviewfmt"
	"skillrun/internal/view/report"
)

// renderers has an entry for each kind of result that is shown in ways of its own.
var renderers = report.Renderers{reviewfmt.Renderer, reviewfmt.FixesRenderer}

// resultFormats are the values of --format for a run's result.
var resultFormats = renderers.Formats()
