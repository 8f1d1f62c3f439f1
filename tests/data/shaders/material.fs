#version 330
struct Material { sampler2D diffuse; float shine; };
uniform Material material;
out vec4 colour;

void main()
{
    colour = texture(material.diffuse, vec2(0.5)) * material.shine;
}
