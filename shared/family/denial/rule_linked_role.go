package denial

import (
	"cmp"
	"context"
	"strings"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

const (
	spotService     = "spot.amazonaws.com"
	balancerService = "elasticloadbalancing.amazonaws.com"
)

var linkedRoles = map[string]string{
	spotService:                   "AWSServiceRoleForEC2Spot",
	balancerService:               "AWSServiceRoleForElasticLoadBalancing",
	"autoscaling.amazonaws.com":   "AWSServiceRoleForAutoScaling",
	"ec2fleet.amazonaws.com":      "AWSServiceRoleForEC2Fleet",
	"eks.amazonaws.com":           "AWSServiceRoleForAmazonEKS",
	"eks-nodegroup.amazonaws.com": "AWSServiceRoleForAmazonEKSNodegroup",
}

// linkedRole returns the service whose role was wanted and that role's name. Either may be empty.
func (s sample) linkedRole() (service, name string) {
	_, path, _ := strings.Cut(s.Resource, "role/aws-service-role/")
	service, name, _ = strings.Cut(path, "/")
	service = cmp.Or(service, s.Params.LinkedService)
	switch called := serviceOf(s.Operation); {
	case service != "":
	case called == "ec2" || strings.HasSuffix(s.Code, linkedRoleCode):
		service = spotService
	case s.Operation == "eks:CreateNodegroup":
		service = "eks-nodegroup.amazonaws.com"
	case called != "iam" && called != "":
		service = called + ".amazonaws.com"
	}
	return service, cmp.Or(linkedRoles[service], name)
}

var linkedRoleMissing = denialRule{
	Doc: rule.Doc{
		ID:    "iam.service-linked-role-missing",
		Title: "The account lacks a service-linked role",
		When:  "The code is ServiceLinkedRoleCreationNotPermitted, or iam:CreateServiceLinkedRole is denied.",
		Fix:   "Create the role once, as an administrator.",
	},
	Reads: []string{"iam:GetRole"},
	Check: checkLinkedRole,
}

func checkLinkedRole(ctx context.Context, r *request) (findings, error) {
	if r.Action != linkedRoleAction || !r.concernsIdentity() {
		return nil, rule.ErrNotApplicable
	}
	service, name := r.linkedRole()
	f := r.finding(incident.Confirmed)
	f.Say("The account needs the service-linked role of %s, and the caller may not create it.", cmp.Or(service, "a service"))
	f.Advise("Create the service-linked role once. The caller needs no new permission.")
	f.Do("Run this as an administrator of the account.",
		awscli.Global("iam create-service-linked-role --aws-service-name %s", cmp.Or(service, "SERVICE")))
	switch err := findLinkedRole(ctx, r); {
	case account.NotFound(err):
		f.Cite("The account has no role %s.", name)
	case err == nil:
		f.Confidence = incident.Likely
		f.Cite("Role %s exists now. It may have been made since.", name)
	}
	return f.Found()
}

// findLinkedRole returns nil if the role that was wanted exists.
func findLinkedRole(ctx context.Context, r *request) error {
	_, name := r.linkedRole()
	if name == "" {
		return rule.ErrNotApplicable
	}
	_, err := r.home().OwnRole(ctx, name)
	return err
}
