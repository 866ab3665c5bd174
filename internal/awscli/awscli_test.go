package awscli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyRegionalServicesGetARegion(t *testing.T) {
	assert.Equal(t, "aws ec2 describe-subnets --region eu-west-1 --subnet-ids 'a b'", Command("eu-west-1", "ec2", "describe-subnets", "--subnet-ids", "a b"))
	assert.Equal(t, "aws iam get-role", Command("eu-west-1", "iam", "get-role"))
	assert.Equal(t, "aws ec2 describe-subnets", Command("", "ec2", "describe-subnets"))
	assert.Equal(t, "aws kms list-keys --region us-east-2", Command("eu-west-1", "kms", "list-keys", "--region", "us-east-2"))
}

func TestAValueStaysOneWord(t *testing.T) {
	assert.Equal(t, "aws iam get-role --role-name 'a; b' --query %s '$(x)'", Global("iam get-role --role-name %s --query %s", "a; b", "%s", "$(x)"))
}

func TestLinksFollowThePartition(t *testing.T) {
	assert.Equal(t, "https://console.amazonaws.cn/ec2/home?region=cn-north-1#InstanceDetails:instanceId=i-1", Instance.Link("cn-north-1", "i-1")[0].URL)
	assert.Equal(t, "https://console.aws.amazon.com/route53/v2/hostedzones#ListRecordSets/Z1", HostedZone.Link("us-east-1", "Z1")[0].URL)
	assert.Empty(t, Instance.Link("", "i-1"))
}
