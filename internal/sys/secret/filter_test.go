package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestIsCredentialByName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `NPM_TOKEN TOKEN npm_token AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN DB_PASSWORD PGPASSWORD MYSQL_PWD
			SMTP_PASS SSHPASS LDAP_PASSWD GPG_PASSPHRASE WEATHER_API_KEY APIKEY myApiKey STRIPE_KEY STRIPE_KEY_2 KEY2 SECRET_KEY_BASE
			SSH_PRIVATE_KEY GOOGLE_APPLICATION_CREDENTIALS BASIC_AUTH DOCKER_AUTH_CONFIG AZURE_DEVOPS_EXT_PAT SENTRY_DSN SESSION_COOKIE
			SLACK_WEBHOOK_URL npm_config__authToken npm_config__auth npm_config_//registry.test/:_authToken TF_TOKEN_app_test
			TF_VAR_db_password ConnectionStrings__Main clientSecret API_TOKENS BW_SESSION CI_JOB_JWT CI_REPOSITORY_URL`,
		false: `PATH PWD OLDPWD HOME GOPATH GOPRIVATE GOAUTH GOFLAGS GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL TOKENIZERS_PARALLELISM MAX_TOKENS
			KEYBOARD_LAYOUT KEYMAP XAUTHORITY SSH_AUTH_SOCK SSH_ASKPASS GIT_ASKPASS PASSWORD_STORE_DIR AWS_SHARED_CREDENTIALS_FILE AWS_REGION
			AWS_PROFILE PROXY_BYPASS COMPASS_ROOT PASSENGER_PORT LD_LIBRARY_PATH PATHEXT COMPAT MONKEY KUBECONFIG AUTH_ENABLED
			XDG_SESSION_ID DBUS_SESSION_BUS_ADDRESS GITHUB_REPOSITORY SSL_CERT_FILE DATABASE_URL`,
	} {
		for name := range strings.FieldsSeq(names) {
			if Keys(nil).isCredential(name, "made-up") != want {
				t.Errorf("%s is a credential: got %v", name, !want)
			}
		}
	}
}

var madeUp = strings.Repeat("x0", 18)

func TestIsCredentialByValue(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {
			"postgres://me:made-up@db.test/shop", "redis://:1234@db.test", "amqp://me:a/b@c@db.test", "https://me@a.test:pw@db.test",
			"https://" + madeUp + "@h.test/1", "me:made-up@tcp(db.test)/shop", "Server=db.test;Password=made-up", "host=db.test password=x",
			"-Xmx1g -Ddb.password=made-up", "https://h.test/?api_key=made-up", "Authorization: Basic bWFkZQ==", `{"auths":{"h":{"auth":"eA=="}}}`,
			"-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up", "ghp_" + madeUp, "glpat-" + madeUp, "sk-" + madeUp, "xoxb-" + madeUp,
			"AKIA" + strings.Repeat("X", 16), "eyJ" + madeUp + ".eyJ" + madeUp + ".x", "https://hooks.slack.com/services/made/up",
		},
		false: {
			"", "postgres://me@db.test/shop", "http://proxy.test:3128", "http://h.test:8080/@scope/name", "ssh://git@h.test:22/a.git",
			"git@h.test:a/b.git", "me@a.test", "http://a.test:1,ssh://git@b.test", "/home/sk-" + madeUp, "task-" + madeUp,
			"-----BEGIN CERTIFICATE-----", "unix:path=/run/bus", "rs=0:di=01;34:*.key=00", "h.test/image:1@sha256:" + madeUp, "--max-tokens=5",
		},
	} {
		for _, value := range values {
			if Keys(nil).isCredential("SETTING", value) != want {
				t.Errorf("%q is a credential: got %v", value, !want)
			}
		}
	}
}

func TestFilter(t *testing.T) {
	for name, value := range map[string]string{
		"GH_TOKEN": "a", "NPM_TOKEN": "b", "HTTPS_PROXY": "http://me:made-up@proxy.test:3128",
		"GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*",
		"GIT_CONFIG_KEY_1": "http.extraHeader", "GIT_CONFIG_VALUE_1": "Authorization: Basic eA==",
	} {
		t.Setenv(name, value)
	}
	for _, test := range []struct {
		Filter
		has, lacks string
	}{
		{Filter{}, "NPM_TOKEN=b HTTPS_PROXY=http://me:made-up@proxy.test:3128 GIT_CONFIG_KEY_1=http.extraHeader", "GH_TOKEN=a"},
		{Filter{Pass: []string{"GH_TOKEN"}}, "GH_TOKEN=a NPM_TOKEN=b", ""},
		{Filter{Credentials: true, Pass: []string{"gh_token"}}, "GH_TOKEN=a", "NPM_TOKEN=b"},
		{
			Filter{Credentials: true},
			"HTTPS_PROXY=http://proxy.test:3128 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=* " +
				"GIT_CONFIG_KEY_1=skillrun.withheld GIT_CONFIG_VALUE_1=skillrun.withheld",
			"GH_TOKEN=a NPM_TOKEN=b",
		},
	} {
		env, _ := test.Environ()
		for entry := range strings.FieldsSeq(test.has + " " + test.lacks) {
			if got := slices.Contains(env, entry); got != strings.Contains(test.has, entry) {
				t.Errorf("%+v passes %s: got %v", test.Filter, entry, got)
			}
		}
	}
}

func TestAdvice(t *testing.T) {
	_, held := Filter{Credentials: true}.Environ()
	for _, name := range held {
		t.Setenv(name, "")
	}
	t.Setenv("GH_TOKEN", "a")
	t.Setenv("SHOP_SECRET", "b")
	t.Setenv("PGPASSWORD", "c")
	for _, test := range []struct{ script, output, want string }{
		{"cd x && /usr/bin/gh pr list", "", "GH_TOKEN"},
		{"psql -c 'select 1'", "", "PGPASSWORD"},
		{`deploy "${SHOP_SECRET}"; gh release list`, "", "GH_TOKEN,SHOP_SECRET"},
		{"make deploy", "KeyError: 'SHOP_SECRET'", "SHOP_SECRET"},
		{"aws s3 ls", "no credentials", ""},
		{"git push origin gh-pages", "NO_SHOP_SECRET", ""},
	} {
		_, cure, _ := strings.Cut(Filter{Credentials: true}.Advice(test.script, test.output), "--pass-env ")
		if cure != test.want {
			t.Errorf("%s: the advice is to pass %q, want %q", test.script, cure, test.want)
		}
	}
	if advice := (Filter{Pass: []string{"GH_TOKEN"}}).Advice("gh pr list; psql", ""); advice != "" {
		t.Errorf("nothing was held back, but: %s", advice)
	}
}

func TestScrubber(t *testing.T) {
	t.Setenv("SHOP_SECRET", "made-up-1")
	t.Setenv("SHOP_TOKEN", "made-up-1-and-more")
	text := "made-up-1-and-more made-up-1 (ghp_" + madeUp + ") redis://me:pw@db.test\n-----BEGIN RSA PRIVATE KEY-----\nx\n-----END RSA PRIVATE KEY-----\nend"
	if got, want := Keys(nil).Scrubber()(text), "$SHOP_TOKEN $SHOP_SECRET ([hidden]) redis://[hidden]@db.test\n[hidden]\nend"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNames(t *testing.T) {
	if names, err := Names("A,B", " C, ", ""); err != nil || !slices.Equal(names, []string{"A", "B", "C"}) {
		t.Errorf("got %q, %v", names, err)
	}
	for _, list := range []string{"A=" + madeUp, "A = " + madeUp, "ghp_" + madeUp, "redis://:" + madeUp + "@db.test", "$A", "AWS_*"} {
		if _, err := Names(list); err == nil || strings.Contains(err.Error(), madeUp) {
			t.Errorf("%s: got %v", list, err)
		}
	}
}
