package node

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	iam "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"clustertrail/shared/account"
	"clustertrail/shared/rule"
)

// errNoRole is a definite answer, unlike a failed read.
var errNoRole = fmt.Errorf("the node has no role: %w", rule.ErrNotApplicable)

// nodeRole is the IAM role of a node.
type nodeRole struct {
	name, arn string
	trust     string
	created   time.Time
}

// awsARN names something of AWS's own, in the role's partition.
func (r nodeRole) awsARN(service, resource string) string {
	parsed, _ := arn.Parse(r.arn) // The role may not be known.
	return "arn:" + cmp.Or(parsed.Partition, "aws") + ":" + service + "::aws:" + resource
}

// role returns an EKS node's role.
func (t *target) role(ctx context.Context) (_ nodeRole, err error) {
	var role iam.Role
	switch {
	case !t.Platform.EKSAPI:
		return nodeRole{}, rule.ErrNotApplicable
	case t.Role != "":
		role, err = t.r.Role(ctx, path.Base(t.Role))
	case t.Profile != "":
		var profile iam.InstanceProfile
		profile, err = t.r.InstanceProfile(ctx, t.Profile)
		role = lo.FirstOrEmpty(profile.Roles)
	}
	if account.NotFound(err) || err == nil && role.RoleName == nil {
		return nodeRole{}, errNoRole
	}
	trust := aws.ToString(role.AssumeRolePolicyDocument)
	return nodeRole{aws.ToString(role.RoleName), aws.ToString(role.Arn), trust, aws.ToTime(role.CreateDate)}, err
}
