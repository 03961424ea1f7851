require 'digest'
require 'json'
require 'set'

class Ghost
  def method_missing(name, *arguments) "#{name}(#{arguments.join(', ')})" end
end

def fib(n) n < 2 ? n : fib(n - 1) + fib(n - 2) end

puts fib(24), Ghost.new.boo(1, :two), (1..25).inject(:*)
squares = Enumerator.new { |out| 1.step { |n| out << n * n } }
p Array.new(5) { squares.next }
p 4.times.map { |t| Thread.new { (1..20_000).sum { |n| n % (t + 2) } } }.map(&:value)
File.write('data.json', JSON.generate('words' => 'the quick brown fox'.scan(/\w+/).to_set.to_a))
p JSON.parse(File.read('data.json')), File.stat('data.json').size, Digest::SHA256.file('data.json').hexdigest
p java.util.TreeMap.new('b' => 2, 'a' => 1).to_a
begin
  def down(n) down(n + 1) + 1 end
  down(0)
rescue SystemStackError, java.lang.StackOverflowError
  puts 'too deep'
end
