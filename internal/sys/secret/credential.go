package secret

import (
	"errors"
	"os"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/text/lazy"
)

var (
	// credentialName is matched against a name in upper case, with _ between and around its words.
	credentialName = lazy.Regexp(`(TOKEN|SECRETS?|PASSWORDS?|PASSWD|PASSPHRASE|PASSCODE|PASS|PWD|CREDENTIALS?|WEBHOOKS?|COOKIES?|` +
		`(API|APP|ACCESS|AUTH|SECRET|PRIVATE|MASTER|LICENSE|SIGNING|SSH)_?(KEYS?|TOKENS)|` +
		`_(KEYS?|PW|CREDS|AUTH|OAUTH|BASICAUTH|AUTHORIZATION|BEARER|JWT|PAT|DSN|SALT|CONNECTION_?STRINGS?)|^_(BW|OP)_SESSION)\d*_`)
	// harmlessName finds the names that only sound like a credential's, or that say where one is kept.
	harmlessName = lazy.Regexp(`(_(FILE|PATH|DIR|SOCK|HELPER|ENABLED|DISABLED|TYPE|METHOD|MODE|TIMEOUT|TTL|LIMIT|CHECKING)|ASKPASS(_REQUIRE)?)_$`)
	harmlessWord = strings.NewReplacer("BYPASS_", "_", "COMPASS_", "_")
	wordStart    = lazy.Regexp(`([a-z])([A-Z])|[^A-Za-z0-9]+`)

	// token finds the keys whose makers give them a prefix of their own.
	token = lazy.Regexp(`(^|[^\w/.-]|://)(` +
		`gh[pousr]_\w{20}|github_pat_\w{20}|gl(pat|dt|rt|ptt|cbt)-[\w-]{16}|xox[abeprs]-[\w-]{10}|xapp-\d-[\w-]{10}|` +
		`sk-[\w-]{20}|[sr]k_(live|test)_\w{16}|whsec_\w{16}|(AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30}|ya29\.[\w-]{20}|` +
		`(npm|hf|gsk|dop_v1|shpat|dckr_pat|lin_api)_[A-Za-z0-9]{20}|pypi-[\w-]{30}|hv[sb]\.[\w-]{20}|SG\.[\w-]{16,}\.[\w-]{16}|` +
		`AGE-SECRET-KEY-1|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.)[\w-]*`)
	privateKey = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END [A-Z ]*-----|$)`)
	// login finds a URL's password, or a user name that is long enough to be a key.
	login = lazy.Regexp(`(://)([^\s/:]*:(\d*[^\s\d/"',][^\s"']*|\d+)|\w{20,})@`)
	// labelled finds a credential by the text around it.
	labelled = lazy.Regexp(`(?i)(password|passwd|\bpwd|secret|token|(api|access|account|private)[_-]?key|\bsig|[?&]key|"auth|authorization)(=|["']?: ?)["']?[^\s"';&]|` +
		`^[\w.-]+:[^\s/]+@(tcp\(|[\w.-]+:\d)|\bbearer [\w.~+/-]{8}|hooks\.slack\.com/\w+/|/api/webhooks/|\.webhook\.office\.com/`)
)

// isCredential reports whether a variable holds a key, or looks like a credential by its name or by its value.
func (k Keys) isCredential(name, value string) bool {
	if containsFold(ordinaryNames, name) {
		return false
	}
	words := harmlessWord.Replace(strings.ToUpper("_" + wordStart().ReplaceAllString(name, "${1}_$2") + "_"))
	return k.Has(name) || credentialName().MatchString(words) && !harmlessName().MatchString(words) || holdsCredential(value)
}

func holdsCredential(value string) bool {
	return token().MatchString(value) || privateKey().MatchString(value) || login().MatchString(value) || labelled().MatchString(value)
}

// Scrubber returns a function that takes credentials out of a text. Those of the environment become $NAME, and
// the other tokens, private keys and passwords of URLs that it knows by their form become [Hidden].
func (k Keys) Scrubber() func(text string) string {
	const minLength = 8 // a shorter value is a placeholder, and may be an ordinary word
	var pairs [][]string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= minLength && k.isCredential(name, value) {
			pairs = append(pairs, []string{value, "$" + name})
		}
	}
	slices.SortFunc(pairs, func(a, b []string) int { return len(b[0]) - len(a[0]) }) // one value may be the start of another
	known := strings.NewReplacer(slices.Concat(pairs...)...)
	return func(text string) string {
		text = privateKey().ReplaceAllString(known.Replace(text), Hidden)
		text = token().ReplaceAllString(text, "${1}"+Hidden)
		return login().ReplaceAllString(text, "${1}"+Hidden+"@")
	}
}

// Names reads lists of the names of variables, which commas or spaces separate.
// Its errors never quote a list, since a word that is not a name may be a secret.
func Names(lists ...string) ([]string, error) {
	names := strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	for _, name := range names {
		switch {
		case strings.Contains(name, "=") || holdsCredential(name):
			return nil, errors.New("takes only the name of a variable, such as GH_TOKEN, and never a value; set that in the environment")
		case strings.ContainsAny(name, "$%*?{}'\""):
			return nil, errors.New("takes the plain name of each variable, such as GH_TOKEN, without $, quotes or a pattern")
		}
	}
	return names, nil
}
