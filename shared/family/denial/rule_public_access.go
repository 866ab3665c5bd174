package denial

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/samber/lo"

	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

var publicAccessBlocked = denialRule{
	Doc: rule.Doc{
		ID:    "iam.public-access-blocked",
		Title: "S3 Block Public Access refuses the call",
		When:  "The message names a Block Public Access setting.",
		Fix:   "Make the policy or ACL not public. No Allow helps.",
	},
	Reads: []string{"s3:GetBucketPublicAccessBlock"},
	Check: checkPublicAccess,
}

func checkPublicAccess(ctx context.Context, r *request) (findings, error) {
	if r.Fault != publicAccess {
		return nil, rule.ErrNotApplicable
	}
	parsed, _ := arn.Parse(r.Resource) // The message may name no bucket.
	bucket, setting := nameOf(parsed), r.Params.Setting
	what := lo.Ternary(strings.HasSuffix(setting, "Acls"), "ACL", "policy")
	f := r.finding(incident.Confirmed)
	f.Say("The call needs a public %s, and the %s setting forbids that%s.", what, setting, labelled(" for bucket ", bucket))
	f.Advise("Make the %s not public. No Allow helps.", what)
	f.Do("Name the accounts or roles that need access. To serve files to everyone, put CloudFront in front of the bucket.")
	f.Do("If the bucket must be public, ask its owner to turn off "+setting+". This shows the bucket's own settings.",
		r.who.aws("s3api get-public-access-block --bucket %s", cmp.Or(bucket, "BUCKET")))
	if bucket == "" {
		return f.Found()
	}
	block, err := r.env.Accounts.In(cmp.Or(r.Params.Owner, r.who.Account), r.who.Region).PublicAccessBlock(ctx, bucket)
	onBucket := map[string]*bool{
		"BlockPublicAcls":       block.BlockPublicAcls,
		"BlockPublicPolicy":     block.BlockPublicPolicy,
		"IgnorePublicAcls":      block.IgnorePublicAcls,
		"RestrictPublicBuckets": block.RestrictPublicBuckets,
	}
	switch {
	case aws.ToBool(onBucket[setting]):
		f.Cite("The bucket has %s on. Its account may have it on too.", setting)
	case err == nil:
		f.Cite("The bucket has %s off, so it is on for the whole account or organization.", setting)
	}
	return f.FoundDespite(err)
}
