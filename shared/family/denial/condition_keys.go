package denial

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clustertrail/internal/sorted"
	"clustertrail/shared/policy"
)

// callerKeys are the condition keys that say who calls, and from where.
func (r *request) callerKeys() policy.Context {
	var keys policy.Context
	who := r.who
	switch {
	case r.Action == webIdentityAction:
		keys = withKnown(withKnown(keys, who.Issuer+":sub", who.Subject), who.Issuer+":aud", who.Audience)
	case who.hasPolicies():
		keys = withKnown(keys, "aws:PrincipalAccount", who.Account).With("aws:username", strings.Fields(who.User())...)
		keys = keys.With("aws:PrincipalIsAWSService", "false").With("aws:PrincipalServiceName")
		if r.identity.RoleID != "" && who.Session != "" {
			keys = keys.With("aws:userid", r.identity.RoleID+":"+who.Session)
		}
		// Pasted text does not give the role's path.
		if r.identity.err == nil || !r.pasted() {
			keys = keys.With("aws:PrincipalArn", r.identity.ARN)
		}
	}
	if r.pasted() {
		return keys
	}
	keys = keys.With("aws:RequestedRegion", who.Region).With("aws:CurrentTime", r.At.Format(time.RFC3339))
	if who.InvokedBy == "" {
		keys = keys.With("aws:ViaAWSService", "false")
	}
	// Only these services answer plain HTTP.
	if r.Params.TLS || !slices.Contains([]string{"dynamodb", "s3", "sns", "sqs"}, serviceOf(r.Operation)) {
		keys = keys.With("aws:SecureTransport", "true")
	}
	service, _, _ := strings.Cut(who.InvokedBy, ".")
	if r.Fault == throughKMS {
		service = serviceOf(r.Operation)
	}
	address, err := netip.ParseAddr(r.SourceIP)
	switch {
	case serviceOf(r.Action) == "kms" && (service == "ec2" || service == "secretsmanager"):
		keys = keys.With("kms:ViaService", service+"."+who.Region+".amazonaws.com")
	case service != "":
		// The address is the service's, and AWS does not say which keys it passes on.
	case r.Endpoint != "":
		keys = keys.With("aws:SourceVpce", r.Endpoint).With("aws:SourceIp")
	case err == nil && !address.IsPrivate():
		keys = keys.With("aws:SourceIp", r.SourceIP).With("aws:SourceVpce").With("aws:SourceVpc")
	}
	return keys
}

// withKnown leaves a key unknown if its value is empty.
func withKnown(keys policy.Context, key, value string) policy.Context {
	if value == "" {
		return keys
	}
	return keys.With(key, value)
}

// withCallKeys adds the condition keys that come from the call's parameters and its resource.
func (r *request) withCallKeys(ctx context.Context, keys policy.Context) policy.Context {
	resource := r.asked.Resource
	service, operation := splitAction(r.Operation)
	if tagsNewResource(r.Action, r.Operation) {
		keys = keys.With(service+":CreateAction", operation)
		if service == "elasticloadbalancing" {
			keys = keys.WithAll("aws:ResourceTag/", nil) // What is being made has no tags yet.
		}
	}
	// The source of a copy is authorized without the tags of what is made from it.
	made := strings.ToLower(strings.TrimPrefix(operation, "Create"))
	if r.Params.TagsKnown && (resource == "" || strings.Contains(resource, ":"+made+"/")) {
		keys = keys.WithAll("aws:RequestTag/", r.Params.Tags).With("aws:TagKeys", sorted.Keys(r.Params.Tags)...)
	}
	if strings.Contains(resource, ":instance/") {
		keys = withKnown(keys, "ec2:InstanceType", r.Params.InstanceType)
	}
	passesToEC2 := service == "ec2" || r.Operation == "iam:AddRoleToInstanceProfile"
	if r.Action == passRoleAction && passesToEC2 && strings.HasPrefix(resource, "arn:aws:") {
		keys = keys.With("iam:PassedToService", "ec2.amazonaws.com")
	}
	keys = withKnown(keys, "aws:ResourceAccount", r.resourceOwner())
	if strings.Contains(resource, ":secret:") && canHavePolicy(r.Action, resource) &&
		!strings.HasSuffix(resource, secretSuffix) {
		if secret, err := r.home().Secret(ctx, resource); err == nil {
			return keys.WithAll("aws:ResourceTag/", secret.Tags).WithAll("secretsmanager:ResourceTag/", secret.Tags)
		}
	}
	name := groupIn(resource)
	if name == "" || r.Action == "autoscaling:CreateAutoScalingGroup" {
		return keys
	}
	group, err := r.readerOf(resource).Group(ctx, name)
	if err != nil {
		return keys
	}
	tags := map[string]string{}
	for _, tag := range group.Tags {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return keys.WithAll("aws:ResourceTag/", tags).WithAll("autoscaling:ResourceTag/", tags)
}

// findSourceVPC reads the VPC of the call's endpoint, if a Deny on the resource depends on it.
func (r *request) findSourceVPC(ctx context.Context) {
	const key = "aws:SourceVpc"
	depends := slices.ContainsFunc(r.guard.Denies, func(m policy.Match) bool {
		return slices.ContainsFunc(m.Undecided, func(c policy.Condition) bool { return strings.EqualFold(c.Key, key) })
	})
	if !depends || r.Endpoint == "" || r.who.InvokedBy != "" {
		return
	}
	if endpoints, _ := readEndpoints(ctx, r); len(endpoints) == 1 {
		r.asked.Context = withKnown(r.asked.Context, key, endpoints[0].vpc)
		r.guard.Result = policy.Evaluate(r.asked, r.guard.document)
	}
}

// groupIn returns the name in an Auto Scaling group's ARN, or "".
func groupIn(resource string) string {
	_, name, _ := strings.Cut(resource, ":autoScalingGroupName/")
	return name
}
