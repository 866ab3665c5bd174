// Package principal reads what an IAM role or user may do.
package principal

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/policy"
)

// Permissions are a principal's parsed policies and boundary, and where they came from.
// After an error they are partial: they hold no policy, and may allow or deny anything.
type Permissions struct {
	policy.Identity
	// ARN has the role's path, which pasted text lacks.
	ARN string
	// RoleID is a role's unique id.
	RoleID string
	// Sources are where Policies came from, in the same order.
	Sources        []account.Policy
	BoundarySource account.Policy
	// Refs name the principal, its groups, and the managed policies attached to them or bounding them.
	Refs []incident.Ref
}

// OfRole reads a role of an account. Even with an error, Refs has the role.
func OfRole(ctx context.Context, r *account.Reader, accountID, name string) (Permissions, error) {
	p := Permissions{Refs: []incident.Ref{incident.IAMRole(accountID, name)}}
	role, err := r.OwnRole(ctx, name)
	if err != nil {
		return p.partial(), err
	}
	p.ARN = aws.ToString(role.Arn)
	p.RoleID = aws.ToString(role.RoleId)
	p.Sources, err = r.RolePolicies(ctx, name)
	if err != nil {
		return p.partial(), err
	}
	return p.parsed(ctx, r, role.PermissionsBoundary)
}

// OfUser is OfRole for a user, whose policies include those of its groups.
func OfUser(ctx context.Context, r *account.Reader, accountID, name string) (Permissions, error) {
	p := Permissions{Refs: []incident.Ref{incident.IAMUser(accountID, name)}}
	user, err := r.User(ctx, name)
	if err != nil {
		return p.partial(), err
	}
	p.ARN = aws.ToString(user.Arn)
	p.Sources, err = r.UserPolicies(ctx, name)
	if err != nil {
		return p.partial(), err
	}
	groups, _ := r.UserGroups(ctx, name) // They were just read for their policies.
	for _, group := range groups {
		p.Refs = append(p.Refs, incident.IAMGroup(accountID, group))
	}
	return p.parsed(ctx, r, user.PermissionsBoundary)
}

func (p Permissions) parsed(
	ctx context.Context, r *account.Reader, boundary *types.AttachedPermissionsBoundary,
) (Permissions, error) {
	for _, source := range p.Sources {
		document, err := policy.Parse(Label(source), source.Document)
		if err != nil {
			return p.partial(), err
		}
		p.Policies = append(p.Policies, document)
		if source.ARN != "" {
			p.Refs = append(p.Refs, incident.IAMPolicy(source.ARN))
		}
	}
	if boundary == nil {
		return p, nil
	}
	source, err := r.ManagedPolicy(ctx, aws.ToString(boundary.PermissionsBoundaryArn))
	p.BoundarySource = source
	if err != nil {
		return p.partial(), err
	}
	p.Refs = append(p.Refs, incident.IAMPolicy(source.ARN))
	document, err := policy.Parse(source.Name, source.Document)
	if err != nil {
		return p.partial(), err
	}
	p.Boundary = &document
	return p, nil
}

func (p Permissions) partial() Permissions {
	p.Identity = policy.Identity{Partial: true}
	p.Sources = nil
	return p
}

// Label names a policy for a person, and tells it from the principal's others.
func Label(source account.Policy) string {
	label := source.Name
	if source.ARN == "" {
		label = "inline policy " + label
	}
	if source.Group != "" {
		label += " (group " + source.Group + ")"
	}
	return label
}

// SourceOf returns the policy that a match of Policies is in.
func (p Permissions) SourceOf(m policy.Match) account.Policy {
	return p.Sources[slices.IndexFunc(p.Policies, func(d policy.Document) bool { return d.Name == m.Policy })]
}

// Has reports whether a policy of that name is attached.
func (p Permissions) Has(name string) bool {
	return slices.ContainsFunc(p.Sources, func(source account.Policy) bool { return source.Name == name })
}
