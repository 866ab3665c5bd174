package denial

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
)

var anyUser = incident.IAMUser("", "")

// mintedPrefix is how much of the infrastructure id begins the name of a minted user.
const mintedPrefix = 20

// mintedUsers judges the IAM users that OpenShift's Cloud Credential Operator made for its other operators.
func (s surveyor) mintedUsers(ctx context.Context) []incident.Report {
	if !s.scope.ConcernsKind(anyUser) {
		return nil
	}
	prefixes := s.mintingClusters(ctx)
	if len(prefixes) == 0 {
		return nil
	}
	users, err := s.reader.Users(ctx)
	reports := draft.Unlisted("users", "Users of OpenShift's operators", err)
	for _, user := range users {
		name, userARN := aws.ToString(user.UserName), aws.ToString(user.Arn)
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			continue
		}
		seen := cluster.Caller{Account: cluster.AccountOf(userARN), Region: s.reader.Region, Principal: userARN}
		who, err := trace(ctx, s.Accounts, seen)
		in := who.from.Cluster
		switch {
		case in == nil:
			reports = append(reports, draft.Unlisted(userARN, "User "+name, err)...)
		case s.scope.Includes(in) && who.component.Known() && !who.component.Varies && s.concernsPolicies(ctx, who):
			report := s.needs(ctx, in.Key()+"|"+userARN, s.afterUpgrade(who))
			if report.Bites == incident.NextUpgrade {
				doubt(&report, nil) // The operator extends the policy by itself, if it still has its own credentials.
			}
			reports = append(reports, report)
		}
	}
	return reports
}

// mintingClusters returns how the users' names would begin, for each cluster outside EKS that has a running node.
// So an account that has only EKS is not asked for its users.
func (s surveyor) mintingClusters(ctx context.Context) (prefixes []string) {
	instances, _ := s.reader.AllInstances(ctx) // The node family reports what could not be listed.
	inEKS, _ := s.reader.ClusterNames(ctx)
	for _, instance := range instances {
		id := cluster.TaggedName(instance)
		running := instance.State != nil && instance.State.Name == ec2.InstanceStateNameRunning
		// OpenShift begins the name of each machine with the infrastructure id.
		isMachine := id != "" && strings.HasPrefix(account.Tag(instance.Tags, "Name"), id+"-")
		if running && isMachine && !slices.Contains(inEKS, id) {
			prefixes = append(prefixes, id[:min(len(id), mintedPrefix)])
		}
	}
	return lo.Uniq(prefixes)
}
