package secret

import (
	"errors"
	"strings"
	"unicode"

	"skillrun/internal/lazy"
)

// token finds the keys whose makers give them a prefix of their own.
var token = lazy.Regexp(`(^|[\s=:"',])(` +
	`gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20}|gl(pat|dt|rt|ptt|cbt)-[\w-]{16}|xox[abeprs]-[\w-]{10}|xapp-\d-[\w-]{10}|` +
	`sk-[\w-]{20}|[sr]k_(live|test)_\w{16}|whsec_\w{16}|(AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30}|ya29\.[\w-]{20}|` +
	`(npm|hf|gsk|dop_v1|shpat|dckr_pat|lin_api)_[A-Za-z0-9]{20}|pypi-[\w-]{30}|hv[sb]\.[\w-]{20}|SG\.[\w-]{16,}\.[\w-]{16}|` +
	`AGE-SECRET-KEY-1|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.)`)

// Names reads lists of the names of variables, which commas or spaces separate.
// Its errors repeat nothing of a list, as what is no name may be a secret.
func Names(lists ...string) ([]string, error) {
	names := strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	for _, name := range names {
		switch {
		case strings.Contains(name, "=") || token().MatchString(name) || strings.Contains(name, "://"):
			return nil, errors.New("takes only the name of a variable, such as GH_TOKEN, and never a value; set that in the environment")
		case strings.ContainsAny(name, "$%*?{}'\""):
			return nil, errors.New("takes the plain name of each variable, such as GH_TOKEN, without $, quotes or a pattern")
		}
	}
	return names, nil
}
