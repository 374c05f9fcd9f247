package settings

import (
	"cmp"
	"errors"
	"strings"

	"skillrun/internal/text/lazy"
)

// bedrockURL is where Amazon Bedrock speaks Messages.
const bedrockURL = "https://bedrock-mantle.REGION.api.aws/anthropic"

var awsRegion = lazy.Regexp(`^[a-z]+(-[a-z]+)+-\d+$`)

// withRegion puts the user's AWS region into Bedrock's address, and returns any other address as it is.
func withRegion(address string, getenv func(string) string) (string, error) {
	if address != bedrockURL {
		return address, nil
	}
	region := strings.ToLower(strings.TrimSpace(cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"))))
	if !awsRegion().MatchString(region) {
		return "", errors.New("the profile bedrock needs a region: set AWS_REGION to one such as us-east-1")
	}
	return strings.Replace(address, "REGION", region, 1), nil
}
