package denial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const errNoVPC rule.Gap = "The input names neither the VPC endpoint nor the caller's VPC, " +
	"so the endpoint's policy could not be read."

var endpointDeny = denialRule{
	Doc: rule.Doc{
		ID:    "iam.vpc-endpoint-deny",
		Title: "A VPC endpoint's policy refuses the call",
		When: "The message or the code says so, or the message is bare and the policy of the event's endpoint refuses the call. " +
			"The endpoint is the event's, or else the service's in the caller's VPC.",
		Fix: "Allow the call in the endpoint's policy.",
	},
	Reads: append([]string{"ec2:DescribeVpc*"}, grantReads...),
	Check: checkEndpoint,
}

// endpoint is a VPC endpoint that the call may have gone through, with its policy's answer.
type endpoint struct {
	policy.Result
	id      string
	service string
	vpc     string
}

func (e endpoint) allows() bool { return e.Allowed() == policy.Yes }

// readEndpoints returns the endpoint that the event names, or else the service's in the caller's VPC.
func readEndpoints(ctx context.Context, r *request) ([]endpoint, error) {
	filter, value, suffixes := "vpc-endpoint-id", r.Endpoint, []string{""}
	if value == "" {
		filter, value, suffixes = "vpc-id", r.who.from.VPC, endpointSuffixes(r.sample)
	}
	if value == "" {
		return nil, errNoVPC
	}
	all, err := r.home().VPCEndpoints(ctx, filter, value)
	var found []endpoint
	for _, described := range all {
		e := endpoint{
			id:      aws.ToString(described.VpcEndpointId),
			service: aws.ToString(described.ServiceName),
			vpc:     aws.ToString(described.VpcId),
		}
		if !slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(e.service, suffix) }) {
			continue
		}
		document, parseErr := policy.Parse("the policy of "+e.id, aws.ToString(described.PolicyDocument))
		asked := r.asked
		asked.Context = asked.Context.With("aws:SourceVpce", e.id).With("aws:SourceVpc", e.vpc)
		e.Result = policy.Evaluate(asked, document)
		found = append(found, e)
		err = cmp.Or(err, parseErr)
	}
	return found, err
}

// endpointSuffixes are how the names of the endpoints that can carry a call end.
func endpointSuffixes(s sample) []string {
	service := serviceOf(cmp.Or(s.Operation, s.Action))
	suffixes := []string{"." + service, "." + service + ".api", "." + service + "-fips"}
	switch {
	case service == "cloudwatch":
		return []string{".monitoring"}
	case service == "ecr" && neededToJoin(s.Action) && s.Action != "ecr:GetAuthorizationToken":
		return append(suffixes, ".ecr.dkr")
	}
	return suffixes
}

func endpointsAllow(ctx context.Context, r *request) bool {
	endpoints, err := readEndpoints(ctx, r)
	return err == nil && len(endpoints) > 0 && lo.EveryBy(endpoints, endpoint.allows)
}

func checkEndpoint(ctx context.Context, r *request) (findings, error) {
	// S3 says only "Access Denied" when an endpoint refuses a call to another account.
	said := r.PolicyType == endpointPolicy
	if !said && (!r.bare() || r.Fault != "" || r.Endpoint == "" || r.who.InvokedBy != "" || r.allowed() == policy.No) {
		return nil, rule.ErrNotApplicable
	}
	f := r.finding(draft.ConfirmedIf(said))
	endpoints, err := readEndpoints(ctx, r)
	if !said && (err != nil || len(endpoints) != 1 || endpoints[0].Allowed() != policy.No) {
		return nil, rule.ErrNotApplicable
	}
	ids := []string{r.Endpoint}
	for _, e := range endpoints {
		if len(endpoints) > 1 && e.allows() {
			continue
		}
		ids = append(ids, e.id)
		f.Cite("%s is the endpoint of %s in %s.", e.id, e.service, e.vpc)
		f.citeDenies(e.Result)
		if err == nil && e.Allows.Apply() == policy.No {
			f.Cite("No Allow in the policy of %s fits the call.", e.id)
		}
	}
	ids = sorted.Bounded(maxNames, ids)
	for _, id := range ids {
		f.Blame(incident.EC2Resource(id))
	}
	id := "ENDPOINT_ID"
	if len(ids) == 1 {
		id = ids[0]
		f.Share("iam.vpc-endpoint-deny", id)
	}
	name := cmp.Or(labelled("VPC endpoint ", listed(ids)), "the VPC endpoint")
	f.Say("The policy of %s does not let %s through.", name, r.action())
	f.Advise("Allow %s in the policy of %s.", r.action(), name)
	f.Do("Agree it with the endpoint's owner, then add this statement. A Deny that matches must be narrowed too.",
		admitToEndpoint(ctx, r, id)...)
	f.askIfIntended()
	return f.FoundDespite(err)
}

func admitToEndpoint(ctx context.Context, r *request, id string) (commands []string) {
	statement := narrowest(ctx, r)
	// Gateway endpoints take no principal but "*".
	statement.Principal = policy.Principals{"AWS": {"*"}}
	if cluster.AccountOf(r.identity.ARN) != "" && r.Action != webIdentityAction {
		statement.Condition = condition("ArnEquals", "aws:PrincipalArn", r.identity.ARN)
	}
	return amend.Policy{
		Get: r.who.aws("ec2 describe-vpc-endpoints --vpc-endpoint-ids %s", id,
			"--query", "VpcEndpoints[0].PolicyDocument", "--output", "text"),
		Put: r.who.aws("ec2 modify-vpc-endpoint --vpc-endpoint-id %s --policy-document %s", id, amend.After),
	}.Adding(statement)
}
