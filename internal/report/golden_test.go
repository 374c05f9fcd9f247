package report

import "skillrun/internal/golden"

var matchGolden = golden.Match
