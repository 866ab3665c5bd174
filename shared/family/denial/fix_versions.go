package denial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/component"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
)

// IAM's quotas on a managed policy. Its size leaves out white space.
const (
	maxVersions   = 5
	maxPolicySize = 6144
)

// editable picks the customer's managed policy that has most of a component's actions, if it has room for more.
func (id identity) editable(c component.Component, added ...policy.Statement) (best account.Policy, found bool) {
	most := 0
	for i, source := range id.Sources {
		size := len(strings.Join(strings.Fields(source.Document+statementsJSON(added)), ""))
		if source.ARN == "" || isAWSManaged(source) || source.Group != "" || size >= maxPolicySize {
			continue
		}
		related := 0
		for _, release := range c.Releases {
			related += len(release.Adds) - len(lacking(release.Adds, id.Policies[i]))
		}
		if related > most {
			best, most = source, related
		}
	}
	return best, most > 0
}

// lacking returns those of the actions that no Allow covers, on whatever resource and condition.
func lacking(actions []string, documents ...policy.Document) []string {
	return lo.Reject(actions, func(action string, _ int) bool {
		return len(policy.Evaluate(policy.Request{Action: concrete(action)}, documents...).Allows) > 0
	})
}

// covers reports whether some Allow covers each of the actions.
func covers(actions []string, documents ...policy.Document) bool {
	return len(lacking(actions, documents...)) == 0
}

// concrete turns the one pattern that reference policies have, "kms:ReEncrypt*", into an action.
func concrete(action string) string { return strings.Replace(action, "*", "From", 1) }

// addVersion appends statements to whatever the policy holds when the commands are run.
func (f *finding) addVersion(ctx context.Context, target account.Policy, statements []policy.Statement) {
	if spare := spareVersions(ctx, f.r.home(), target.ARN); len(spare) >= maxVersions-1 {
		f.Do("To use the CLI, first make room: IAM keeps five versions. This deletes the oldest for good.",
			awscli.Global("iam delete-policy-version --policy-arn %s --version-id %s", target.ARN, spare[len(spare)-1]))
	}
	current := awscli.Global("iam get-policy --policy-arn %s --query Policy.DefaultVersionId --output text", target.ARN)
	get := awscli.Global("iam get-policy-version --policy-arn %s --query PolicyVersion.Document --output json", target.ARN)
	managed := amend.Policy{
		Get: get + " \\\n" + `  --version-id "$(` + current + `)"`,
		Put: awscli.Global("iam create-policy-version --policy-arn %s --policy-document %s --set-as-default",
			target.ARN, amend.After),
	}
	f.Do("Or add it as a new default version of "+target.Name+"."+policySharers(ctx, f.r, target), managed.Adding(statements...)...)
}

func setDefaultVersion(policyARN, version string) string {
	return awscli.Global("iam set-default-policy-version --policy-arn %s --version-id %s", policyARN, version)
}

// spareVersions returns the ids of a managed policy's versions besides the default one, newest first.
func spareVersions(ctx context.Context, r *account.Reader, policyARN string) []string {
	versions, _ := r.PolicyVersions(ctx, policyARN) // They only add detail.
	var ids []string
	for _, version := range versions {
		if !version.IsDefaultVersion {
			ids = append(ids, aws.ToString(version.VersionId))
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return versionOrder(b, a) })
	return ids
}

// readVersion returns a version of a managed policy. One that cannot be read allows nothing.
func readVersion(ctx context.Context, r *account.Reader, policyARN, id string) policy.Document {
	text, _ := r.PolicyVersion(ctx, policyARN, id)
	document, _ := policy.Parse(id, text)
	return document
}

// versionOrder orders ids like "v9" and "v10".
func versionOrder(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// policySharers is a sentence, with a space before it, on who else a change to the policy would affect.
func policySharers(ctx context.Context, r *request, target account.Policy) string {
	holders, err := r.home().PolicyHolders(ctx, target.ARN)
	if err != nil {
		return ""
	}
	others := lo.Without(holders, r.who.name())
	if len(others) == 0 {
		return " No other principal has that policy." + roleSharers(ctx, r)
	}
	return " That also affects " + listed(others) + "." + roleSharers(ctx, r)
}
