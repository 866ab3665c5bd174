package node

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/policy"
)

// checkFargateSource finds a pod execution role that trusts Fargate only for other profiles, as one copied from another cluster does.
func checkFargateSource(ctx context.Context, t *target, role nodeRole) ([]finding, error) {
	const sourceKey = "aws:SourceArn"
	profiles, err := t.r.FargateProfiles(ctx, t.cluster.Name)
	profile, _ := lo.Find(profiles, func(p eks.FargateProfile) bool { return aws.ToString(p.FargateProfileName) == t.Pool.Name() })
	source := aws.ToString(profile.FargateProfileArn)
	trust, parseErr := policy.Parse("the trust policy of "+role.name, role.trust)
	result := policy.Evaluate(policy.Request{
		Action:    "sts:AssumeRole",
		Principal: policy.Principal{Service: fargateService},
		Context:   policy.Context{}.With(sourceKey, source),
	}, trust)
	if source == "" || parseErr != nil || result.Allows.Apply() != policy.No {
		return nil, err
	}
	f := draft.New(incident.Confirmed, role.name)
	f.Say("Pod execution role %s does not trust Fargate for this profile, so Fargate cannot start pods.", role.name)
	f.Cite("The profile is %s.", source)
	for _, m := range result.Allows {
		for _, c := range m.Failed {
			f.Cite("%s needs %s.", draft.Capital(m.String()), c)
		}
	}
	stem, _, _ := strings.Cut(source, "/")
	f.Advise("Let Fargate assume the role for this cluster's profiles.")
	statement := amend.Trusting(fargateService, "sts:AssumeRole")
	statement.Condition = map[string]map[string]policy.List{"ArnLike": {sourceKey: {stem + "/" + t.cluster.Name + "/*"}}}
	f.Do("Add it to the role's trust policy.", amend.TrustOf(role.name).Adding(statement)...)
	f.Blame(t.roleRef(role.name))
	return f.Found()
}
