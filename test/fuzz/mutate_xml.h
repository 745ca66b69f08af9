#pragma once

#include <string>

// Makes one change that keeps the XML well formed: a number, an attribute or an element. Changes of
// bytes alone seldom get past the parser.
std::string mutateXml(std::string text, unsigned seed);
