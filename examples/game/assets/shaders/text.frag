#version 330 core

uniform sampler2D page; // a distance field, with the outline at 0.5
in vec2 uv;
out vec4 color;

void main()
{
    float inside = texture(page, uv).r - 0.5;
    color = vec4(1.0, 0.97, 0.9, clamp(inside / max(fwidth(inside), 1e-4) + 0.5, 0.0, 1.0));
}
