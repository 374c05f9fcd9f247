package settings

import "testing"

func TestBedrock(t *testing.T) {
	endpoint := func(env table) (string, error) {
		e, err := builtinProfiles()["bedrock"].endpoint("m", func(name string) string { return env[name] })
		return e.API + " " + e.BaseURL + " " + e.APIKey, err
	}
	for _, env := range []table{{"AWS_REGION": "eu-west-1", "AWS_DEFAULT_REGION": "us-east-1"}, {"AWS_DEFAULT_REGION": "EU-West-1\n"}} {
		_, err := endpoint(env)
		wantError(t, err, "set AWS_BEARER_TOKEN_BEDROCK")
		env["AWS_BEARER_TOKEN_BEDROCK"] = "k"
		if got, err := endpoint(env); got != "anthropic https://bedrock-mantle.eu-west-1.api.aws/anthropic k" || err != nil {
			t.Errorf("%v gives %s, %v", env, got, err)
		}
	}
	for _, region := range []string{"", "other.test/", "us-east-1.other.test#"} {
		_, err := endpoint(table{"AWS_REGION": region, "AWS_BEARER_TOKEN_BEDROCK": "k"})
		wantError(t, err, "set AWS_REGION")
	}
}
