package denial

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/internal/principal"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const (
	errNoARN    rule.Gap = "The input names no role or user, so no policy could be read."
	errOnlyName rule.Gap = "The file has only a user or session name, so no policy could be read. " +
		"CloudTrail's JSON also has the ARN, the error message and the parameters."
)

// identity is a caller's permissions. With err, it has no policies and they may allow or deny anything.
type identity struct {
	principal.Permissions
	// err is rule.ErrNotApplicable for a caller that has no policies, such as a service.
	err error
}

func readIdentity(ctx context.Context, r *account.Reader, c cluster.Caller) (id identity) {
	id.Partial = true
	switch {
	case c.Role() != "":
		id.Permissions, id.err = principal.OfRole(ctx, r, c.Account, c.Role())
	case c.User() != "":
		id.Permissions, id.err = principal.OfUser(ctx, r, c.Account, c.User())
	case c.Principal == "":
		id.err = errNoARN
	case c.Sketchy && !arn.IsARN(c.Principal):
		id.err = errOnlyName
	default:
		id.err = rule.ErrNotApplicable
	}
	id.ARN = cmp.Or(id.ARN, c.Principal)
	return id
}

func isAWSManaged(source account.Policy) bool { return cluster.AccountOf(source.ARN) == "aws" }

// mayAllow reports whether some Allow covers the action, on whatever resource and condition.
func (id identity) mayAllow(action string) bool { return covers([]string{action}, id.Policies...) }

// surelyRefuses reports whether the action is refused whatever the resource and the condition keys are.
func (id identity) surelyRefuses(action string) bool {
	return id.Allowed(policy.Request{Action: concrete(action)}) == policy.No
}
