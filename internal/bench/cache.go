package main

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
)

// caching bills two runs by Anthropic's rules. The figures do not depend on the machine,
// so a test of skillrun's own takes them, with the endpoint that knows those rules.
func caching(*bench) {
	cmd := exec.Command("go", "test", "./cmd/skillrun", "-count=1", "-v", "-run", "^TestCacheCost$")
	cmd.Dir = "../.."
	printed, err := cmd.CombinedOutput()
	figures := regexp.MustCompile(`(?m)^=== ATTR +\S+ cost (.+): ((\d\.\d+)×.*)$`).FindAllStringSubmatch(string(printed), -1)
	if len(figures) != 2 {
		check(errors.Join(err, fmt.Errorf("the test did not give both figures:\n%s", printed)))
	}
	for _, f := range figures {
		row(f[1], "input costs at most 0.4× the uncached price", must(strconv.ParseFloat(f[3], 64)) <= 0.4, "%s", f[2])
	}
}
