#version 330 core
in vec4 blend;
in vec2 uv;
out vec4 colour;
uniform sampler2D albedo;
uniform vec4 tint;

void main()
{
    colour = texture(albedo, uv) * tint + vec4(0.0, 0.0, blend.b, 0.0);
}
