package secret

import (
	"cmp"
	"net/url"
	"strings"

	"skillrun/internal/text/lazy"
)

// Hidden replaces what may be a key in a message.
const Hidden = "[hidden]"

var (
	userinfo = lazy.Regexp(`^([^/?#]*//)?[^/?#]*@`)
	// urlParts finds the scheme and host, and then the path. A query or fragment is what follows them.
	urlParts = lazy.Regexp(`^([^/?#]*//[^/?#]*)?([^?#]*)`)
	// Some gateways take their key as a part of the path. Nothing but its length tells it from a name.
	longSegment  = lazy.Regexp(`[^/]{20,}`)
	onlyVariable = lazy.Regexp(`^\$\{\w+\}$`)
)

// PublicURL returns an address without what may hold a key: its user name and password, its query and fragment,
// and each long segment of its path. The address may still have variables, such as ${PORT}, in it.
func PublicURL(address string) string {
	address = userinfo().ReplaceAllString(address, "$1")
	if _, err := url.Parse(address); err != nil && strings.Contains(address, "@") {
		return "an invalid URL" // a password may have a bare / or ? in it
	}
	parts := urlParts().FindStringSubmatch(address)
	return parts[1] + longSegment().ReplaceAllStringFunc(parts[2], func(segment string) string {
		if onlyVariable().MatchString(segment) {
			return segment
		}
		return Hidden
	})
}

// InURL returns what may be a key in an address, so that it can be hidden where a server repeats it.
func InURL(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	keys := append(longSegment().FindAllString(u.Path, -1), cmp.Or(password, u.User.Username()))
	for _, values := range u.Query() {
		keys = append(keys, values...)
	}
	return keys
}
