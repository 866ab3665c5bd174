package denial

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clustertrail/internal/awscli"
	"clustertrail/shared/internal/amend"
)

// resourceKind is how the CLI reads and writes the policy of one service's resources.
type resourceKind struct {
	noun string
	// get and put are commands, in which ARN, NAME, ACCOUNT and URL stand for the resource's.
	get string
	put string
}

// resourceKinds are by IAM prefix.
var resourceKinds = map[string]resourceKind{
	"dynamodb": {
		noun: "table",
		get:  "dynamodb get-resource-policy --resource-arn ARN --query Policy",
		put:  "dynamodb put-resource-policy --resource-arn ARN --policy " + amend.After,
	},
	"ecr": {
		noun: "repository",
		get:  "ecr get-repository-policy --registry-id ACCOUNT --repository-name NAME --query policyText",
		put:  "ecr set-repository-policy --registry-id ACCOUNT --repository-name NAME --policy-text " + amend.After,
	},
	"elasticfilesystem": {
		noun: "file-system",
		get:  "efs describe-file-system-policy --file-system-id NAME --query Policy",
		put:  "efs put-file-system-policy --file-system-id NAME --policy " + amend.After,
	},
	"s3": {
		noun: "bucket",
		get:  "s3api get-bucket-policy --bucket NAME --query Policy",
		put:  "s3api put-bucket-policy --bucket NAME --policy " + amend.After,
	},
	"secretsmanager": {
		noun: "secret",
		get:  "secretsmanager get-resource-policy --secret-id ARN --query ResourcePolicy",
		put:  "secretsmanager put-resource-policy --secret-id ARN --resource-policy " + amend.After,
	},
	"sns": {
		noun: "topic",
		get:  "sns get-topic-attributes --topic-arn ARN --query Attributes.Policy",
		put:  "sns set-topic-attributes --topic-arn ARN --attribute-name Policy --attribute-value " + amend.After,
	},
	"sqs": {
		noun: "queue",
		get:  "sqs get-queue-attributes --queue-url URL --attribute-names Policy --query Attributes.Policy",
		put:  "sqs set-queue-attributes --queue-url URL --attributes",
	},
}

// nameOf is the name of the resource that holds the policy, without the ARN's word for its kind.
func nameOf(resource arn.ARN) string {
	noun := resourceKinds[resource.Service].noun
	name := strings.TrimPrefix(strings.TrimPrefix(resource.Resource, noun+"/"), noun+":")
	if resource.Service == "s3" || resource.Service == "dynamodb" {
		name, _, _ = strings.Cut(name, "/")
	}
	return strings.TrimSuffix(name, secretSuffix)
}

// describeResource is "bucket NAME" or the like, or else the text as it is.
func describeResource(resource string) string {
	parsed, _ := arn.Parse(resource) // What is no ARN has no kind.
	if kind, known := resourceKinds[parsed.Service]; known {
		return strings.ReplaceAll(kind.noun, "-", " ") + " " + nameOf(parsed)
	}
	if isKey(resource) {
		return "key " + lastSegment(resource)
	}
	return cmp.Or(resource, "the resource")
}

// policyOf returns the commands for a resource's policy. The region is for a bucket, whose ARN has none.
func policyOf(resource, region string) (amend.Policy, bool) {
	parsed, _ := arn.Parse(strings.TrimSuffix(resource, secretSuffix)) // What is no ARN has no kind.
	kind, known := resourceKinds[parsed.Service]
	domain := "amazonaws.com"
	if parsed.Partition == "aws-cn" {
		domain += ".cn"
	}
	values := map[string]string{
		"ARN":     parsed.String(),
		"NAME":    nameOf(parsed),
		"ACCOUNT": parsed.AccountID,
		"URL":     "https://sqs." + parsed.Region + "." + domain + "/" + parsed.AccountID + "/" + parsed.Resource,
	}
	command := func(pattern string) string {
		words := strings.Fields(pattern)
		for i, word := range words {
			words[i] = cmp.Or(values[word], word)
		}
		return awscli.Command(cmp.Or(parsed.Region, region), "", words...)
	}
	editable := amend.Policy{Get: command(kind.get + " --output text"), Put: command(kind.put)}
	if parsed.Service == "sqs" {
		editable.Put += ` "$(jq -c '{Policy: tojson}' ` + strings.TrimPrefix(amend.After, "file://") + `)"`
	}
	return editable, known
}
