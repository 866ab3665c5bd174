// Package awscli writes the AWS commands and console links of fixes.
package awscli

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"clustertrail/shared/deploy"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
)

// globalServices answer the same in every region, so their commands need no --region.
var globalServices = []string{"iam", "organizations", "route53", "route53domains", "sts", "cloudfront", "configure", "sso"}

// Command writes an "aws" command from a form such as "ec2 describe-subnets --subnet-ids %s".
// Each word "%s" takes the next value, and the values that are left follow the form. A value stays one literal word,
// so text from events goes in the values. A regional service gets --region, if the region is known.
func Command(region, form string, values ...string) string {
	words := strings.Fields(form)
	for n, word := range words {
		if word == "%s" {
			words[n], values = values[0], values[1:]
		}
	}
	words = append(words, values...)
	if region != "" && NeedsRegion(words) {
		words = slices.Insert(words, min(2, len(words)), "--region", region)
	}
	return logtext.Command(append([]string{"aws"}, words...)...)
}

// Global is Command for a service that has no regions, such as IAM or Route 53.
func Global(form string, values ...string) string { return Command("", form, values...) }

// JSON writes a structured argument. The CLI's shorthand would read a comma in a name as another field.
func JSON(value any) string {
	text, _ := json.Marshal(value) // Callers pass strings and booleans, and maps and lists of them.
	return string(text)
}

// GroupTag is a tag of an Auto Scaling group, as create-or-update-tags takes it.
func GroupTag(group, key, value string, propagate bool) map[string]any {
	return map[string]any{
		"ResourceType":      "auto-scaling-group",
		"ResourceId":        group,
		"Key":               key,
		"Value":             value,
		"PropagateAtLaunch": propagate,
	}
}

// NeedsRegion reports whether the words after "aws" are for a regional service and name no region.
func NeedsRegion(words []string) bool {
	return len(words) > 0 && !slices.Contains(globalServices, words[0]) && !slices.Contains(words, "--region")
}

// Page is a kind of page in the AWS console.
type Page struct {
	label, service string
	// fragment is what follows the "#", up to the id.
	fragment string
}

// The pages that incidents link to.
var (
	AutoScalingGroup = Page{"Auto Scaling group", "ec2", "AutoScalingGroupDetails:view=activity;id="}
	CloudTrailEvent  = Page{"CloudTrail event", "cloudtrailv2", "/events/"}
	EKSCluster       = Page{"Cluster", "eks", "/clusters/"}
	HostedZone       = Page{"Hosted zone", "route53/v2", "ListRecordSets/"}
	Instance         = Page{"Instance", "ec2", "InstanceDetails:instanceId="}
	Role             = Page{"Role", "iam", "/roles/details/"}
	RouteTables      = Page{"Route tables", "vpcconsole", "RouteTables:search="}
	User             = Page{"User", "iam", "/users/details/"}
)

// Link leads to the page of one thing, in the console of the region's partition. It has no element without a region and an id.
func (p Page) Link(region, id string) []incident.Link {
	if region == "" || id == "" {
		return nil
	}
	address := deploy.ConsoleURL(region, p.service, p.fragment, id)
	if p == HostedZone {
		// Route 53's console is the only one whose pages are not under "home".
		address = strings.Replace(address, "/home?region="+url.QueryEscape(region), "/hostedzones", 1)
	}
	return []incident.Link{{Label: p.label, URL: address}}
}
