cbuffer Material : register(b0) { float4x4 mvp; float4 tint; };
Texture2D albedo : register(t0);
SamplerState smooth : register(s0);

struct Produced { float4 position : SV_Position; float2 uv : TEXCOORD; float4 shade : COLOR0; };
struct Consumed { float4 shade : Color; float2 uv : TEXCOORD0; };

Produced VSMain(float3 position : POSITION, float4 shade : COLOR)
{
    Produced result;
    result.position = mul(mvp, float4(position, 1));
    result.uv = position.xy;
    result.shade = shade;
    return result;
}

float4 PSMain(Consumed from) : SV_Target
{
    return albedo.Sample(smooth, from.uv) * tint + float4(0, 0, from.shade.b, 0);
}
