# The remote cache on a real S3 server, SeaweedFS, which checks every signature.

load ../cli/common
load ../cli/jobs
load ../cli/remote
load ci

export AWS_ACCESS_KEY_ID=writer AWS_SECRET_ACCESS_KEY=s3cret/+key AWS_REGION=eu-west-3

# s3 PATH [CURL_ARGUMENT]...
s3() {
    curl -sSf --aws-sigv4 "aws:amz:$AWS_REGION:s3" -u "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
        -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "${@:2}" "$S3_ENDPOINT/$1"
}

setup_file() {
    find_program weed seaweedfs || return 0
    cd "$BATS_FILE_TMPDIR" || return
    cat >users.json <<END
{"identities": [
  {"name": "writer", "actions": ["Admin", "Read", "List", "Write"],
   "credentials": [{"accessKey": "writer", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]},
  {"name": "reader", "actions": ["Read", "List"],
   "credentials": [{"accessKey": "reader", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]}]}
END
    local ports service options=() next=0
    read -ra ports < <(free_ports 8)
    for service in s3 master volume filer; do
        options+=("-$service.port=${ports[next]}" "-$service.port.grpc=${ports[next + 1]}")
        next=$((next + 2))
    done
    export S3_ENDPOINT=http://127.0.0.1:${ports[0]}
    mkdir data
    # Without keys in its environment, it knows only the users in the file.
    daemon env -u AWS_ACCESS_KEY_ID -u AWS_SECRET_ACCESS_KEY weed server -dir=data -ip=127.0.0.1 \
        -ip.bind=127.0.0.1 -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=64 \
        -s3 -s3.config=users.json -s3.port.iceberg=0 -s3.localSocket=s3.socket \
        -filer.localSocket=filer.socket "${options[@]}"
    wait_for s3 team -X PUT 2>/dev/null
    # Soon after its start, it holds up writes for a quarter of a minute.
    for _ in 1 2 3; do
        wait_for s3 team/ready -T users.json
        sleep 0.5
    done
}

setup() {
    [[ -n ${S3_ENDPOINT-} ]] || skip "no weed, and no micromamba could install SeaweedFS"
    export AWS_ENDPOINT_URL=$S3_ENDPOINT
    enter_scratch
}

teardown_file() {
    end_daemons
}

@test "shards fill a bucket, and the last step gives the bundle of one machine" {
    real_sources src
    big_job large 9000
    for number in 1 2 3; do
        new_machine
        cook --shard $number/3 --remote 's3://team/my game+é' --remote-write
        no_warning
    done
    new_machine
    AWS_ACCESS_KEY_ID=reader test-assets bundle src -o out --json --remote 's3://team/my game+é' \
        >result.json
    no_warning
    same "$(jq '.cooked - .copied' result.json)" 0
    test-assets bundle src -o alone --cache alone-cache
    cmp out/assets.keb alone/assets.keb
}

@test "wrong keys, rights or buckets, and damaged objects, each cost one warning" {
    some_jobs 30
    AWS_SECRET_ACCESS_KEY=wrong cook --remote s3://team --remote-write
    one_warning "HTTP 403 SignatureDoesNotMatch"
    new_machine
    cook --remote s3://absent
    one_warning "HTTP 404 NoSuchBucket"
    new_machine
    AWS_ACCESS_KEY_ID=reader cook --remote s3://team --remote-write
    one_warning "HTTP 403 AccessDenied (allow s3:PutObject)"

    rm -r out
    cook --remote s3://team --remote-write
    same "$(traffic)" "0 30"
    for name in $(s3 team | grep -oP '<Key>\Kjobs/[^<]*' | head -n 3); do
        s3 "team/$name" -T src/1.job
    done
    new_machine
    cook --remote s3://team --remote-write
    one_warning "is damaged"
    same "$(traffic)" "27 3"
    new_machine
    cook --remote s3://team
    same "$(traffic)" "30 0"
}

@test "the server is killed in the middle of a cook" {
    some_jobs 60 'sleep 40'
    cook -j 1 --remote s3://team/last --remote-write &
    has_entries() {
        s3 team | grep -q last/jobs/
    }
    wait_for has_entries
    end_daemons
    wait $!
    one_warning "remote cache s3://team/last: "
}
